title: Weight by LightGBM regression, fold by fold
study: korean_weights
data: table
published_on: the Korean paper's herd
source: Table 4, on 1190 scans of 270 cattle, dealt into folds by scan.
note: Folds by scan put one animal on both sides.
columns:
  - {key: mae, heading: MAE kg by animal}
  - {key: mape, heading: MAPE % by animal}
  - {key: scan_mae, heading: MAE kg by scan}
  - {key: scan_mape, heading: MAPE % by scan}
blocks:
  own: {train: model=lightgbm}
rows:
  - {labels: {Fold: 1}, options: {fold: 1}, paper: {own: {scan_mae: 26.268, scan_mape: 6.124}}}
  - {labels: {Fold: 2}, options: {fold: 2}, paper: {own: {scan_mae: 24.656, scan_mape: 5.712}}}
  - {labels: {Fold: 3}, options: {fold: 3}, paper: {own: {scan_mae: 26.193, scan_mape: 6.094}}}
  - {labels: {Fold: 4}, options: {fold: 4}, paper: {own: {scan_mae: 24.284, scan_mape: 5.731}}}
  - {labels: {Fold: 5}, options: {fold: 5}, paper: {own: {scan_mae: 25.383, scan_mape: 6.033}}}
  - {labels: {Fold: 6}, options: {fold: 6}, paper: {own: {scan_mae: 26.272, scan_mape: 6.045}}}
  - {labels: {Fold: 7}, options: {fold: 7}, paper: {own: {scan_mae: 24.096, scan_mape: 5.537}}}
  - {labels: {Fold: 8}, options: {fold: 8}, paper: {own: {scan_mae: 25.042, scan_mape: 5.844}}}
  - {labels: {Fold: 9}, options: {fold: 9}, paper: {own: {scan_mae: 26.560, scan_mape: 6.191}}}
  - {labels: {Fold: 10}, options: {fold: 10}, paper: {own: {scan_mae: 26.760, scan_mape: 6.173}}}
  - {labels: {Fold: Average}, paper: {own: {scan_mae: 25.551, scan_mape: 5.948}}}
