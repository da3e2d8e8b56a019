class LWENPlus:
    pass
