element.addEventListener("click", async (event) => {
  const button = event.target.closest("button.copy");
  if (!button) return;
  const list = button.closest("section").querySelector("textarea");
  list.hidden = false;
  list.select();
  await navigator.clipboard.writeText(list.value); // a page that may not do that still has the list selected
  button.textContent = "Copied";
});
