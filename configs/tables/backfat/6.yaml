title: CNN-ViT without each of its blocks
source: Table 6 of the CNN-ViT paper, on 106 sows. Its ± is the standard error over seven splits.
note: Errors are of each sow's median. The mean is that of the training sows, with no camera. Our ablations keep CNN-ViT's widths; the paper does not give its own.
data: sows
published_on: the paper's own sows
repeats: 7
columns:
  - {key: &mae per_animal_day.model.mae, heading: MAE mm}
  - {key: &rmse per_animal_day.model.rmse, heading: RMSE mm}
  - {key: &mape per_animal_day.model.mape, heading: MAPE %}
  - {key: &r2 per_animal_day.model.r2, heading: R2}
  - {key: per_animal_day.mean.mae, heading: MAE of the mean}
  - {key: parameters, heading: Params M}
  - {key: gflops, heading: GFLOPs, digits: 3}
  - steps
rows:
  - labels: {Model: LViT-IRU}
    train: model=cnn_vit_lvit_iru data.target=backfat
    paper:
      {*mae : [0.95, 0.11], *rmse : [1.24, 0.16], *mape : [5.75, 0.69], *r2 : [0.63, 0.06], parameters: 2.5, gflops: 0.38}
  - labels: {Model: PLU-IRU}
    train: model=cnn_vit_plu_iru data.target=backfat
    paper:
      {*mae : [1.00, 0.05], *rmse : [1.29, 0.10], *mape : [5.93, 0.38], *r2 : [0.61, 0.03], parameters: 1.79, gflops: 24.09}
  - labels: {Model: PLU-LViT}
    train: model=cnn_vit_plu_lvit data.target=backfat
    paper:
      {*mae : [1.02, 0.10], *rmse : [1.31, 0.11], *mape : [6.12, 0.67], *r2 : [0.60, 0.03], parameters: 1.0, gflops: 11.6}
  - labels: {Model: CNN-ViT}
    train: model=cnn_vit data.target=backfat
    paper:
      {*mae : [0.83, 0.06], *rmse : [1.05, 0.10], *mape : [4.87, 0.35], *r2 : [0.74, 0.02], parameters: 0.39, gflops: 3.85}
figures:
  - {name: figure-8, kind: backfat_errors, title: Errors without each block}
