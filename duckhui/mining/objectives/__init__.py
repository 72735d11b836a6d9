"""Objectives and constraints."""
