(title, text) => {
  // An example's title goes once neither end of the example's text is left.
  const example = {{ documents | tojson }}.find(([own]) => own === title);
  const ends = example ? [example[1].slice(0, 40), example[1].slice(-40)] : [""];
  return ends.some((end) => text.includes(end)) ? title : "";
}
