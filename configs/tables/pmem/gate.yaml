title: Weights from whole frames, with and without a gate
source: Section 4 of PMEM, on its aisle and an A30 GPU. It gives no error without its gate.
note: Errors are of single frames, over the labelled pigs that were found and let through, cut and hidden ones included.
data: aisle
published_on: the paper's aisle
columns:
  - {key: gate.rmse, heading: RMSE kg}
  - {key: gate.mape, heading: MAPE %}
  - {key: gate.whole_weighed, heading: Whole weighed %, digits: 1}
  - {key: gate.others_weighed, heading: Others weighed %, digits: 1}
  - {key: gate.animals_weighed, heading: Pigs weighed %, digits: 0}
  - seconds
rows:
  - labels: {Method: PMEM, Gate: none}
    <<: &pmem {contour: model=pmem_mask, after: [model=pmem_mask, model=pmem_keypoints], train: model=pmem_weight}
    gate: none
  - labels: {Method: PMEM, Gate: keypoints}
    <<: *pmem
    gate: keypoints
    keypoints: &keypoints [model=pmem_mask, model=pmem_keypoints]
    paper: {gate.rmse: 3.52, gate.mape: 2.82, seconds: 0.339}
  - labels: {Method: cien_fast and LWEN, Gate: keypoints}
    contour: model=cien_fast
    train: model=lwen
    gate: keypoints
    keypoints: *keypoints
  - labels: {Method: cien_fast and lwen_plus, Gate: none}
    <<: &ours {contour: model=cien_fast, train: model=lwen_plus, ours: true}
    gate: none
  - labels: {Method: cien_fast and lwen_plus, Gate: outline}
    <<: *ours
    gate: outline
figures:
  - {name: figure-17, kind: weighed, title: Weighed frames, where: {Gate: keypoints, Method: PMEM}}
  - {name: figure-17-ours, kind: weighed, title: Weighed frames, where: {Gate: outline}}
