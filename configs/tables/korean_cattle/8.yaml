title: Weight from side scans by each model
study: korean_weights
data: table
published_on: the Korean paper's herd
source: Table 8, on 1190 scans of 270 cattle, dealt into folds by scan.
note: Folds by scan put one animal on both sides. Each score is the mean of the folds'.
columns:
  - {key: mae, heading: MAE kg by animal}
  - {key: mape, heading: MAPE % by animal}
  - {key: scan_mae, heading: MAE kg by scan}
  - {key: scan_mape, heading: MAPE % by scan}
rows:
  - {labels: {Model: CatBoost}, train: model=catboost, paper: {scan_mae: 26.819, scan_mape: 6.260}}
  - {labels: {Model: LightGBM}, train: model=lightgbm, paper: {scan_mae: 25.551, scan_mape: 5.948}}
  - {labels: {Model: Polynomial}, train: model=polynomial, paper: {scan_mae: 25.624, scan_mape: 5.966}}
  - {labels: {Model: Random Forest}, train: model=random_forest, paper: {scan_mae: 25.204, scan_mape: 5.852}}
  - {labels: {Model: XGBoost}, train: model=xgboost, paper: {scan_mae: 26.948, scan_mape: 6.256}}
  - {labels: {Model: allometric}, train: model=allometric, ours: true}
  - {labels: {Model: mean}, train: model=allometric, method: mean, ours: true}
figures:
  - {name: figure-4, kind: weights, title: What the animals weigh}
  - {name: figure-19, kind: sizes, title: Weight against each measurement}
  - {name: figure-20, kind: mae, title: Mean MAE of the folds}
  - {name: figure-21, kind: mape, title: Mean MAPE of the folds}
  - {name: figure-22, kind: agreement, title: "Predicted against true weight, cross-validated by animal"}
