"""Deciding which steps a message needs: by a classifier, or by a model that calls tools."""
