gpumr_gpu_sources(gpumr_builtin_gpu device_pass.cu key_finder.cu)
