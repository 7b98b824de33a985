"""The Gradio app and its HTTP API."""
