"""One training loop for LoRA, full fine-tuning and models from scratch."""
