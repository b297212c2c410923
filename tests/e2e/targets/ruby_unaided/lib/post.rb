require 'post/printer'
require 'post/office'
