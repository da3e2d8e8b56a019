title: Measurements from the side against known sizes
study: side_sizes
data: sides
published_on: the Korean paper's scans
note: The paper gives no such errors. A failed measurement counts as not within 2%.
columns:
  - {key: measured, heading: Measured %, digits: 1}
  - {key: within, heading: Within 2% (% of scans), digits: 1}
  - {key: bias, heading: Mean error %}
  - {key: mape, heading: Mean absolute error %}
  - {key: worst, heading: Worst %}
rows:
  - {labels: {Parts: PointNet}, train: model=pointnet}
  - {labels: {Parts: the simulator's}, options: {true_parts: true}}
figures:
  - {name: figure-16, kind: alignment, title: Alignment by PCA}
  - {name: figure-17-18, kind: measuring, title: Body length and the chest's ellipse}
  - {name: measurement-errors, kind: agreement, title: "Errors with PointNet's parts; the band is 2%"}
