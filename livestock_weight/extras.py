"""Libraries that only some users need."""

from importlib.util import find_spec

from livestock_weight.errors import UserError

CATTLE_MODULES = ("catboost", "concave_hull", "laspy", "lazrs", "lightgbm", "pypcd4", "sklearn", "trimesh", "xgboost")


def require_cattle() -> None:
    """Looks for the libraries without importing them, which would take seconds."""
    if missing := [name for name in CATTLE_MODULES if find_spec(name) is None]:
        raise UserError(
            f"This needs the [cattle] extra, and these of its libraries are absent: {', '.join(missing)}.",
            "Install it: pip install 'livestock-weight[cattle]', or pip install -e '.[cattle]' in a checkout.",
        )
