# conda-forge's own builds take these from its global pinning.
c_stdlib: [sysroot]
c_stdlib_version: ['2.28']
