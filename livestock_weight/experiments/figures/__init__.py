"""The figures that a table's file can name, by `kind`."""

from livestock_weight.experiments.figures import aisle, backfat, contours, dataset, errors, networks

FIGURES = {
    "dataset": dataset.draw_dataset,
    "weights_by_date": dataset.tabulate_weights,
    "grad_cam": networks.draw_grad_cam,
    "attention": networks.draw_attention,
    "paths": contours.draw_paths,
    "evolution": contours.draw_evolution,
    "outlines": contours.draw_outlines,
    "daily_errors": errors.draw_daily_errors,
    "views": errors.draw_views,
    "pens": errors.draw_pens,
    "sharpness": aisle.draw_sharpness,
    "similarity": aisle.draw_similarity,
    "curves": aisle.draw_curves,
    "keypoints": aisle.draw_keypoints,
    "frame_errors": aisle.draw_frame_errors,
    "worst": aisle.draw_worst,
    "weighed": aisle.draw_weighed,
    **backfat.FIGURES,
}
