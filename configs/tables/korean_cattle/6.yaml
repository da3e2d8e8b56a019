title: Weight by Random Forest regression, fold by fold
study: korean_weights
data: table
published_on: the Korean paper's herd
source: Table 6, on 1190 scans of 270 cattle, dealt into folds by scan.
note: Folds by scan put one animal on both sides.
columns:
  - {key: mae, heading: MAE kg by animal}
  - {key: mape, heading: MAPE % by animal}
  - {key: scan_mae, heading: MAE kg by scan}
  - {key: scan_mape, heading: MAPE % by scan}
blocks:
  own: {train: model=random_forest}
rows:
  - {labels: {Fold: 1}, options: {fold: 1}, paper: {own: {scan_mae: 25.256, scan_mape: 5.903}}}
  - {labels: {Fold: 2}, options: {fold: 2}, paper: {own: {scan_mae: 24.293, scan_mape: 5.649}}}
  - {labels: {Fold: 3}, options: {fold: 3}, paper: {own: {scan_mae: 26.749, scan_mape: 6.181}}}
  - {labels: {Fold: 4}, options: {fold: 4}, paper: {own: {scan_mae: 25.786, scan_mape: 5.994}}}
  - {labels: {Fold: 5}, options: {fold: 5}, paper: {own: {scan_mae: 24.264, scan_mape: 5.755}}}
  - {labels: {Fold: 6}, options: {fold: 6}, paper: {own: {scan_mae: 24.318, scan_mape: 5.559}}}
  - {labels: {Fold: 7}, options: {fold: 7}, paper: {own: {scan_mae: 24.955, scan_mape: 5.682}}}
  - {labels: {Fold: 8}, options: {fold: 8}, paper: {own: {scan_mae: 25.294, scan_mape: 5.890}}}
  - {labels: {Fold: 9}, options: {fold: 9}, paper: {own: {scan_mae: 26.856, scan_mape: 6.282}}}
  - {labels: {Fold: 10}, options: {fold: 10}, paper: {own: {scan_mae: 24.269, scan_mape: 5.622}}}
  - {labels: {Fold: Average}, paper: {own: {scan_mae: 25.204, scan_mape: 5.852}}}
