"""The types that Arrow lacks or spells at length: narrow floats and tensors."""
