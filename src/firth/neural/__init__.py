"""What language models and encoders share. Only `running` and `loading` import PyTorch, and only when needed."""
