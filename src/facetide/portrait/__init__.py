"""A new picture of a person at any age: a sharp average face, given what lasts of them."""
