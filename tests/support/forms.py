"""Reads a page's forms as a browser would post them."""

from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        # For each form, the names of its controls, and the values that it would post.
        self.names, self.values = [set()], [{}]
        self.select = ""

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        name = attributes.get("name")
        if tag == "form":
            self.names.append(set())
            self.values.append({})
        self.names[-1].add(name)
        values = self.values[-1]
        if tag == "select":
            self.select = name
        elif tag == "option" and ("selected" in attributes or self.select not in values):
            values[self.select] = [attributes["value"]]
        elif tag == "input" and attributes.get("type") != "checkbox":
            values.setdefault(name, []).append(attributes.get("value", ""))
        elif tag == "input" and "checked" in attributes:
            values.setdefault(name, []).append(attributes.get("value", "on"))


def form_with(response, name):
    """What the first form that has a control of this name would post, untouched."""
    forms = _Forms()
    forms.feed(response.text)
    return next(values for names, values in zip(forms.names, forms.values, strict=True) if name in names)
