"""Records of an app's own objects, and the other arrivals that carry data into workflows."""
