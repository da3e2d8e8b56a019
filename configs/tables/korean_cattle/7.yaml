title: Weight by XGBoost regression, fold by fold
study: korean_weights
data: table
published_on: the Korean paper's herd
source: Table 7, on 1190 scans of 270 cattle, dealt into folds by scan.
note: Folds by scan put one animal on both sides.
columns:
  - {key: mae, heading: MAE kg by animal}
  - {key: mape, heading: MAPE % by animal}
  - {key: scan_mae, heading: MAE kg by scan}
  - {key: scan_mape, heading: MAPE % by scan}
blocks:
  own: {train: model=xgboost}
rows:
  - {labels: {Fold: 1}, options: {fold: 1}, paper: {own: {scan_mae: 27.257, scan_mape: 6.393}}}
  - {labels: {Fold: 2}, options: {fold: 2}, paper: {own: {scan_mae: 27.150, scan_mape: 6.285}}}
  - {labels: {Fold: 3}, options: {fold: 3}, paper: {own: {scan_mae: 27.359, scan_mape: 6.277}}}
  - {labels: {Fold: 4}, options: {fold: 4}, paper: {own: {scan_mae: 27.252, scan_mape: 6.370}}}
  - {labels: {Fold: 5}, options: {fold: 5}, paper: {own: {scan_mae: 26.066, scan_mape: 6.188}}}
  - {labels: {Fold: 6}, options: {fold: 6}, paper: {own: {scan_mae: 27.299, scan_mape: 6.296}}}
  - {labels: {Fold: 7}, options: {fold: 7}, paper: {own: {scan_mae: 25.569, scan_mape: 5.830}}}
  - {labels: {Fold: 8}, options: {fold: 8}, paper: {own: {scan_mae: 27.052, scan_mape: 6.274}}}
  - {labels: {Fold: 9}, options: {fold: 9}, paper: {own: {scan_mae: 28.070, scan_mape: 6.538}}}
  - {labels: {Fold: 10}, options: {fold: 10}, paper: {own: {scan_mae: 26.401, scan_mape: 6.108}}}
  - {labels: {Fold: Average}, paper: {own: {scan_mae: 26.948, scan_mape: 6.256}}}
