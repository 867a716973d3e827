"""Stimuli for research: prepared faces, averages, morphs and continua."""
