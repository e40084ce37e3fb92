"""Today: the page on which a person, or their carer, logs doses and readings on a phone."""
