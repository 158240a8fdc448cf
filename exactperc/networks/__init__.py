"""Neurons and layers: symbolic gradients, enclosed values and Rosenblatt's rule."""
