title: MobileNet on segmented images, with texture, place or size changed
source: Figure S1 of CIEN-LWEN as its text gives it, on LISAP.
note: Scored on CIEN's outlines. The paper gives no depth of erosion; here it is 5 of 768 px.
columns: [mae, mape, r2]
blocks:
  published: {split: paper, contour: model=cien}
  unseen: {split: unseen, contour: model=cien}
rows:
  - labels: {Change: none}
    train: model=mobilenet task.input=segmented
    paper: {published: {mae: 1.84, mape: 2.51, r2: 0.991}}
  - labels: {Change: texture removed}
    train: model=mobilenet task.input=segmented
    view: flat
    paper: {published: {r2: 0.987}}
  - labels: {Change: shifted}
    train: model=mobilenet task.input=segmented
    view: shifting
    paper: {published: {mae: 8.68, mape: 14.33, r2: 0.874}}
  - labels: {Change: eroded}
    train: model=mobilenet task.input=segmented
    view: erosion
    paper: {published: {mape: 21.53, r2: 0.61}}
figures:
  - {name: figure-s1, kind: views, title: What MobileNet is shown and what it predicts}
