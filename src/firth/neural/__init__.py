"""What language models and encoders share. Only `running` imports PyTorch, and only when needed."""
