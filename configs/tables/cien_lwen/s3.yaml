title: Contour self-attention against other refinements
source: Table S3 of CIEN-LWEN, on 1% of LISAP and RTX 3090 GPUs. Its text gives only the values for CIEN itself.
columns: [mask_ap, mask_ap50, mask_ap75, parameters, fps, steps]
blocks:
  published: {labels: {Loss: Sinkhorn}, train: model=cien}
  hard: {labels: {Loss: Kuhn-Munkres}, train: model=cien task.contour_loss=kuhn_munkres}
rows:
  - labels: {Refinement: global deformation}
    train: model.refinement=global
  - labels: {Refinement: circular convolution}
    train: model.refinement=circular
  - labels: {Refinement: CSA}
    paper: {published: {mask_ap: 99.56, mask_ap50: 99.92, mask_ap75: 99.92, parameters: 3.8, fps: 53.7}}
