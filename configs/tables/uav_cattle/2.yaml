title: Weight of lying cattle, by the thickness of the volume's slices
study: lying_weights
data: table
published_on: the UAV paper's herd
source: Table 2 and section 3.3, on 401 scans of 71 cattle. All of its errors are training errors.
note: The last columns are cross-validated by animal, with the selection inside the folds.
columns:
  - {key: training_rmse, heading: Training RMSE kg}
  - {key: training_mae, heading: Training MAE kg}
  - {key: training_mape, heading: Training MAPE %}
  - {key: training_adjusted_r2, heading: Training adjusted R2, digits: 3}
  - {key: rmse, heading: Held-out RMSE kg}
  - {key: mae, heading: Held-out MAE kg}
blocks:
  aic: {labels: {Model: Stepwise AIC}, train: model=stepwise_aic model.terms=pairs}
  bic: {labels: {Model: Stepwise BIC}, train: model=stepwise_bic model.terms=pairs}
  allometric: {labels: {Model: allometric}, train: model=allometric, ours: true}
rows:
  - labels: {Thickness cm: 1}
    options: {thickness: 1}
    paper:
      aic: {training_rmse: 9.56, training_mae: 7.71, training_mape: 3.46, training_adjusted_r2: 0.71}
      bic: {training_rmse: 9.56, training_mae: 7.71, training_mape: 3.46, training_adjusted_r2: 0.71}
  - labels: {Thickness cm: 2}
    options: {thickness: 2}
    paper:
      aic: {training_rmse: 9.95, training_mae: 7.92, training_mape: 3.56}
      bic: {training_rmse: 9.95, training_mae: 7.92, training_mape: 3.56}
  - labels: {Thickness cm: 3}
    options: {thickness: 3}
    paper:
      aic: {training_rmse: 10.15, training_mae: 7.93, training_mape: 3.55}
      bic: {training_rmse: 10.30, training_mae: 8.07, training_mape: 3.62}
  - labels: {Thickness cm: 4}
    options: {thickness: 4}
    paper:
      aic: {training_rmse: 10.21, training_mae: 8.02, training_mape: 3.59}
      bic: {training_rmse: 10.40, training_mae: 8.12, training_mape: 3.64}
  - labels: {Thickness cm: 5}
    options: {thickness: 5}
    paper:
      aic: {training_rmse: 9.97, training_mae: 7.54, training_mape: 3.38}
      bic: {training_rmse: 10.43, training_mae: 8.09, training_mape: 3.62}
  - labels: {Thickness cm: 6}
    options: {thickness: 6}
    paper:
      aic: {training_rmse: 10.20, training_mae: 7.84, training_mape: 3.51}
      bic: {training_rmse: 11.31, training_mae: 8.84, training_mape: 3.95, training_adjusted_r2: 0.607}
  - labels: {Thickness cm: 7}
    options: {thickness: 7}
    paper:
      aic: {training_rmse: 10.39, training_mae: 8.16, training_mape: 3.65}
      bic: {training_rmse: 11.31, training_mae: 8.84, training_mape: 3.95, training_adjusted_r2: 0.607}
  - labels: {Thickness cm: 8}
    options: {thickness: 8}
    paper:
      aic: {training_rmse: 10.17, training_mae: 7.98, training_mape: 3.57}
      bic: {training_rmse: 11.31, training_mae: 8.84, training_mape: 3.95, training_adjusted_r2: 0.607}
  - labels: {Thickness cm: 9}
    options: {thickness: 9}
    paper:
      aic: {training_rmse: 10.26, training_mae: 8.09, training_mape: 3.63}
      bic: {training_rmse: 11.31, training_mae: 8.84, training_mape: 3.95, training_adjusted_r2: 0.607}
  - labels: {Thickness cm: 10}
    options: {thickness: 10}
    paper:
      aic: {training_rmse: 10.28, training_mae: 7.80, training_mape: 3.50}
      bic: {training_rmse: 11.31, training_mae: 8.84, training_mape: 3.95, training_adjusted_r2: 0.607}
  - labels: {Thickness cm: 11}
    options: {thickness: 11}
    paper:
      aic: {training_rmse: 10.10, training_mae: 7.81, training_mape: 3.52}
      bic: {training_rmse: 10.50, training_mae: 8.26, training_mape: 3.70}
  - labels: {Thickness cm: 12}
    options: {thickness: 12}
    paper:
      aic: {training_rmse: 10.24, training_mae: 8.09, training_mape: 3.62}
      bic: {training_rmse: 10.54, training_mae: 8.19, training_mape: 3.68}
  - labels: {Thickness cm: 13}
    options: {thickness: 13}
    paper:
      aic: {training_rmse: 10.28, training_mae: 8.01, training_mape: 3.58}
      bic: {training_rmse: 10.58, training_mae: 8.12, training_mape: 3.63}
  - labels: {Thickness cm: 14}
    options: {thickness: 14}
    paper:
      aic: {training_rmse: 10.30, training_mae: 7.95, training_mape: 3.57}
      bic: {training_rmse: 11.31, training_mae: 8.84, training_mape: 3.95, training_adjusted_r2: 0.607}
  - labels: {Thickness cm: 15}
    options: {thickness: 15}
    paper:
      aic: {training_rmse: 10.00, training_mae: 7.71, training_mape: 3.48}
      bic: {training_rmse: 10.44, training_mae: 8.00, training_mape: 3.59}
  - labels: {Thickness cm: 16}
    options: {thickness: 16}
    paper:
      aic: {training_rmse: 10.25, training_mae: 8.13, training_mape: 3.64}
      bic: {training_rmse: 10.54, training_mae: 8.24, training_mape: 3.70}
  - labels: {Thickness cm: 17}
    options: {thickness: 17}
    paper:
      aic: {training_rmse: 10.41, training_mae: 8.11, training_mape: 3.62}
      bic: {training_rmse: 11.31, training_mae: 8.84, training_mape: 3.95, training_adjusted_r2: 0.607}
  - labels: {Thickness cm: 18}
    options: {thickness: 18}
    paper:
      aic: {training_rmse: 10.61, training_mae: 8.55, training_mape: 3.83}
      bic: {training_rmse: 11.08, training_mae: 8.77, training_mape: 3.93}
  - labels: {Thickness cm: 19}
    options: {thickness: 19}
    paper:
      aic: {training_rmse: 10.47, training_mae: 7.87, training_mape: 3.54}
      bic: {training_rmse: 11.31, training_mae: 8.84, training_mape: 3.95, training_adjusted_r2: 0.607}
  - labels: {Thickness cm: 20}
    options: {thickness: 20}
    paper:
      aic: {training_rmse: 10.27, training_mae: 8.23, training_mape: 3.69}
      bic: {training_rmse: 11.31, training_mae: 8.84, training_mape: 3.95, training_adjusted_r2: 0.607}
figures:
  - {name: figure-5, kind: thicknesses, title: Volumes and models of lying cattle}
