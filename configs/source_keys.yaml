# What was filmed; docs/video.md explains these.
source: ??? # a photo, a video, a folder of either, or a stream's address
track: null # videos are tracked; true also takes a folder's images for numbered frames, and false tracks nothing
fps: 10.0 # at which such frames were numbered
identities: null # an RFID or feeder log: time, id, and x and y or a zone
zones: {} # '+zones.feeder=[left,top,right,bottom]'
start: null # the log's clock at the video's first frame, if that is not in its name
date_order: null # day_first or month_first
min_score: 0.3
device: auto
