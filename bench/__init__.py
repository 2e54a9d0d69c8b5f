"""The benchmarks: ./run bench --help"""
