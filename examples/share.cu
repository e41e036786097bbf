// A UDF for `jitform run --udf`: the outputs come first, then the inputs.
__device__ void transform(double* share, double tip, double fare) { *share = tip / fare; }
