<!doctype html><title>Office</title>
