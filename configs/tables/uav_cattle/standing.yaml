title: Weight of standing cattle by each model
study: standing_weights
data: table
published_on: the UAV paper's herd
repeats: 50
source: >-
  the text of its sections 3.2 and 4.2.1, on 95 scans of 45 cattle. It gives the others only as a plot.
  SVM's mean on held-out scans is the middle of its confidence interval.
note: >-
  Selection and tuning see only the training rows. Held-out scans may be of animals that training saw,
  so only the lines by animal say how a new animal is weighed.
columns: [rmse, mae, mape, r2]
blocks:
  animals: {labels: {Score: cross-validated by animal}, options: {score: animals}}
  scans: {labels: {Score: held-out scans}, options: {score: scans}}
  best_scans: {labels: {Score: "held-out scans, best split"}, options: {score: scans, best: true}}
  training: {labels: {Score: training error}, options: {score: training}}
  best_training: {labels: {Score: "training error, best split"}, options: {score: training, best: true}}
rows:
  - {labels: {Model: Stepwise AIC}, train: model=stepwise_aic}
  - {labels: {Model: Stepwise BIC}, train: model=stepwise_bic}
  - {labels: {Model: LASSO}, train: model=lasso}
  - {labels: {Model: Ridge}, train: model=ridge}
  - labels: {Model: SVM}
    train: model=svm
    paper:
      scans: {rmse: 14.88}
      best_scans: {rmse: 7.91, mae: 6.39, mape: 2.85}
      training: {rmse: [10.07, 0.83]}
  - labels: {Model: Random Forest}
    train: model=random_forest
    paper:
      training: {rmse: [7.35, 0.45]}
      best_training: {rmse: 6.33, mae: 4.72, mape: 2.10, r2: 0.94}
  - {labels: {Model: allometric}, train: model=allometric, ours: true}
  - {labels: {Model: mean}, train: model=allometric, method: mean, ours: true}
figures:
  - {name: figure-4, kind: spread, title: "RMSE over the paper's random 8:2 splits of scans, and by animal"}
  - {name: standing-weights, kind: agreement, title: "Predicted against true weight, cross-validated by animal"}
