PYTHON ?= python3
BIN := .venv/bin
DEMO := runs/demo-$(shell date +%Y%m%d-%H%M%S)

.PHONY: setup test demo

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadgroup

# From random weights, so that the demo needs no download. The video is of pigs that neither model has seen.
demo: setup
	$(BIN)/livestock-weight train model=cien_fast train.pretrained=false train.max_minutes=4 output_dir=$(DEMO)/contour
	$(BIN)/livestock-weight train model=lwen_plus output_dir=$(DEMO)/weight
	$(BIN)/livestock-weight evaluate run=$(DEMO)/weight contour=$(DEMO)/contour output_dir=$(DEMO)/scores
	$(BIN)/livestock-weight simulate kind=video output_dir=$(DEMO)/film
	$(BIN)/livestock-weight predict contour=$(DEMO)/contour weight=$(DEMO)/weight source=$(DEMO)/film/videos identities=$(DEMO)/film/rfid.csv output_dir=$(DEMO)/weighed
	@echo "Open $(DEMO)/weighed/report.html"
