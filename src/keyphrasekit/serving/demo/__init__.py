"""The Gradio app behind `keyphrasekit demo` and the Space."""
