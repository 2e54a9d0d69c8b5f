# The libraries behind gpumr::gpumr. None of them shows in a public header.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(BZip2 REQUIRED)
pkg_check_modules(GPUMR_CODECS REQUIRED libisal libzstd liblzma liblz4)
# Headers only: loading libhwy.so costs 7 ms.
find_path(GPUMR_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(GPUMR_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
