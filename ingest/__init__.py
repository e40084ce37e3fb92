from pulshealth import compat

compat.install()
