"""Pure maths on contours, cameras and point clouds."""
