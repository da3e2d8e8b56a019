title: CNN-ViT on each test set
source: Table 5 of the CNN-ViT paper, on 106 sows.
note: Errors are of each sow's median. The mean is that of the training sows, with no camera.
data: sows
published_on: the paper's own sows
repeats: 7
columns:
  - {key: &mae per_animal_day.model.mae, heading: MAE mm}
  - {key: &rmse per_animal_day.model.rmse, heading: RMSE mm}
  - {key: &mape per_animal_day.model.mape, heading: MAPE %}
  - {key: &r2 per_animal_day.model.r2, heading: R2}
  - {key: per_animal_day.mean.mae, heading: MAE of the mean}
  - {key: condition_accuracy.model, heading: Right BCS %, digits: 0}
rows:
  - labels: {Test set: 1}
    train: model=cnn_vit data.target=backfat
    options: {repeat: 0}
    paper: {*mae : 0.53, *rmse : 0.60, *mape : 3.24, *r2 : 0.86}
  - labels: {Test set: 2}
    train: model=cnn_vit data.target=backfat
    options: {repeat: 1}
    paper: {*mae : 0.81, *rmse : 0.98, *mape : 4.82, *r2 : 0.73}
  - labels: {Test set: 3}
    train: model=cnn_vit data.target=backfat
    options: {repeat: 2}
    paper: {*mae : 1.10, *rmse : 1.54, *mape : 6.38, *r2 : 0.68}
  - labels: {Test set: 4}
    train: model=cnn_vit data.target=backfat
    options: {repeat: 3}
    paper: {*mae : 0.79, *rmse : 0.94, *mape : 4.58, *r2 : 0.77}
  - labels: {Test set: 5}
    train: model=cnn_vit data.target=backfat
    options: {repeat: 4}
    paper: {*mae : 0.98, *rmse : 1.19, *mape : 5.48, *r2 : 0.65}
  - labels: {Test set: 6}
    train: model=cnn_vit data.target=backfat
    options: {repeat: 5}
    paper: {*mae : 0.84, *rmse : 1.07, *mape : 5.34, *r2 : 0.78}
  - labels: {Test set: 7}
    train: model=cnn_vit data.target=backfat
    options: {repeat: 6}
    paper: {*mae : 0.74, *rmse : 1.04, *mape : 4.28, *r2 : 0.73}
  - labels: {Test set: mean}
    train: model=cnn_vit data.target=backfat
    paper: {*mae : 0.83, *rmse : 1.05, *mape : 4.87, *r2 : 0.74}
figures:
  - name: "2"
    kind: split_of_sows
    title: The split by gestation stage and body condition
    paper:
      Train: {early: "16, 23, 8", mid: "7, 20, 12"}
      Validation: {early: "2, 3, 1", mid: "1, 2, 1"}
      Test: {early: "2, 3, 0", mid: "0, 3, 2"}
  - {name: figure-3, kind: preprocessing, title: A frame before and after preprocessing}
  - {name: figure-4, kind: conditions, title: Sows by body condition and gestation stage}
  - {name: figure-7, kind: test_sets, title: CNN-ViT's estimates beside the true backfat, where: {Test set: mean}}
