<project><modelVersion>4.0.0</modelVersion><artifactId>store</artifactId></project>
