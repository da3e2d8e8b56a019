"""Pure maths on contours and cameras."""
