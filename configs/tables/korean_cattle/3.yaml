title: Weight by CatBoost regression, fold by fold
study: korean_weights
data: table
published_on: the Korean paper's herd
source: Table 3, on 1190 scans of 270 cattle, dealt into folds by scan.
note: Folds by scan put one animal on both sides.
columns:
  - {key: mae, heading: MAE kg by animal}
  - {key: mape, heading: MAPE % by animal}
  - {key: scan_mae, heading: MAE kg by scan}
  - {key: scan_mape, heading: MAPE % by scan}
blocks:
  own: {train: model=catboost}
rows:
  - {labels: {Fold: 1}, options: {fold: 1}, paper: {own: {scan_mae: 27.800, scan_mape: 6.529}}}
  - {labels: {Fold: 2}, options: {fold: 2}, paper: {own: {scan_mae: 27.116, scan_mape: 6.320}}}
  - {labels: {Fold: 3}, options: {fold: 3}, paper: {own: {scan_mae: 27.767, scan_mape: 6.380}}}
  - {labels: {Fold: 4}, options: {fold: 4}, paper: {own: {scan_mae: 25.776, scan_mape: 6.014}}}
  - {labels: {Fold: 5}, options: {fold: 5}, paper: {own: {scan_mae: 26.432, scan_mape: 6.371}}}
  - {labels: {Fold: 6}, options: {fold: 6}, paper: {own: {scan_mae: 26.164, scan_mape: 6.031}}}
  - {labels: {Fold: 7}, options: {fold: 7}, paper: {own: {scan_mae: 25.775, scan_mape: 5.980}}}
  - {labels: {Fold: 8}, options: {fold: 8}, paper: {own: {scan_mae: 26.572, scan_mape: 6.175}}}
  - {labels: {Fold: 9}, options: {fold: 9}, paper: {own: {scan_mae: 29.491, scan_mape: 6.924}}}
  - {labels: {Fold: 10}, options: {fold: 10}, paper: {own: {scan_mae: 25.296, scan_mape: 5.880}}}
  - {labels: {Fold: Average}, paper: {own: {scan_mae: 26.819, scan_mape: 6.260}}}
