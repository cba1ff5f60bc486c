# For a build by hand. conda-forge sets these itself.
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
