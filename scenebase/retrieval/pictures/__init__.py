"""Search by what photos show: their vectors and boxes, fused with the ranking by words."""
