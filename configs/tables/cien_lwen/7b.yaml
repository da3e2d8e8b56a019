title: CIEN's parts and losses
source: Figure 7b of CIEN-LWEN, on 1% of LISAP. Its text gives only the value for the whole network.
columns: [mask_ap, mask_ap50, mask_ap75, parameters, steps]
blocks:
  published: {labels: {Loss: Sinkhorn}, train: model=cien}
  hard: {labels: {Loss: Kuhn-Munkres}, train: model=cien task.contour_loss=kuhn_munkres}
rows:
  - labels: {Refinement: initial contour only}
    train: model.refinement=none
  - labels: {Refinement: MHSA}
    train: model.positions=false
  - labels: {Refinement: MHSA and CPE}
    paper: {published: {mask_ap: 99.56, mask_ap50: 99.92, mask_ap75: 99.92, parameters: 3.8}}
figures:
  - {name: figure-6c, kind: paths, title: The paths of points under each loss, where: {Refinement: MHSA and CPE}}
  - {name: figure-7a, kind: evolution, title: CIEN's initial and evolved contours, where: {Refinement: MHSA and CPE}}
  - {name: figure-7c, kind: outlines, title: Outlines of each ablation}
