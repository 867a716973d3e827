"""Made-up clips whose truth is known, put together from speakers who were filmed before a blue screen."""
