"""The Hugging Face Hub, and model folders that stand in for its repos."""
