title: Weight by Polynomial regression, fold by fold
study: korean_weights
data: table
published_on: the Korean paper's herd
source: Table 5, on 1190 scans of 270 cattle, dealt into folds by scan.
note: Folds by scan put one animal on both sides.
columns:
  - {key: mae, heading: MAE kg by animal}
  - {key: mape, heading: MAPE % by animal}
  - {key: scan_mae, heading: MAE kg by scan}
  - {key: scan_mape, heading: MAPE % by scan}
blocks:
  own: {train: model=polynomial}
rows:
  - {labels: {Fold: 1}, options: {fold: 1}, paper: {own: {scan_mae: 25.302, scan_mape: 5.903}}}
  - {labels: {Fold: 2}, options: {fold: 2}, paper: {own: {scan_mae: 26.085, scan_mape: 6.078}}}
  - {labels: {Fold: 3}, options: {fold: 3}, paper: {own: {scan_mae: 26.187, scan_mape: 6.066}}}
  - {labels: {Fold: 4}, options: {fold: 4}, paper: {own: {scan_mae: 24.871, scan_mape: 5.805}}}
  - {labels: {Fold: 5}, options: {fold: 5}, paper: {own: {scan_mae: 25.594, scan_mape: 6.116}}}
  - {labels: {Fold: 6}, options: {fold: 6}, paper: {own: {scan_mae: 23.714, scan_mape: 5.433}}}
  - {labels: {Fold: 7}, options: {fold: 7}, paper: {own: {scan_mae: 25.017, scan_mape: 5.790}}}
  - {labels: {Fold: 8}, options: {fold: 8}, paper: {own: {scan_mae: 25.301, scan_mape: 5.858}}}
  - {labels: {Fold: 9}, options: {fold: 9}, paper: {own: {scan_mae: 27.933, scan_mape: 6.527}}}
  - {labels: {Fold: 10}, options: {fold: 10}, paper: {own: {scan_mae: 26.233, scan_mape: 6.080}}}
  - {labels: {Fold: Average}, paper: {own: {scan_mae: 25.624, scan_mape: 5.966}}}
