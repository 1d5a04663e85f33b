# Installs cw into ~\.local\bin, or CROSSWEAVE_BIN_DIR, without administrator rights.
# It downloads the newest release or, run from a clone, builds that clone.
#
# Windows PowerShell 5.1 runs this, so it keeps to that syntax and to ASCII. Under `irm | iex` it runs in the user's own
# session: the block keeps its variables out of there, and it throws because `exit` would close the window.
& {
    param([string] $ScriptFolder)
    $ErrorActionPreference = 'Stop'
    # Drawing its progress bar slows a download tenfold in 5.1.
    $ProgressPreference = 'SilentlyContinue'

    # The release workflow fills this in.
    $releaseUrl = ''

    $onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'

    function Get-Target {
        if ($onWindows) {
            # The process's own variable names the emulated processor in a 32-bit or x64-on-Arm PowerShell.
            $machine = [Environment]::GetEnvironmentVariable('PROCESSOR_ARCHITECTURE', 'Machine')
        } else {
            $machine = uname -m
        }
        $cpu = @{ amd64 = 'x64'; x86_64 = 'x64'; arm64 = 'arm64'; aarch64 = 'arm64' }["$machine"]
        if (-not $cpu) { throw "cw: there is no build for the $machine processor; cw runs on x64 and arm64" }
        if ($onWindows) { return "windows-$cpu" }
        if ($IsMacOS) { return "darwin-$cpu" }
        if (sh -c 'ldd --version 2>&1 | grep musl') { return "linux-$cpu-musl" }
        return "linux-$cpu"
    }

    function Save-ReleaseFile([string] $Name) {
        # -OutFile would read brackets in the path as a pattern.
        $path = Join-Path $work $Name
        try {
            $response = Invoke-WebRequest -UseBasicParsing -Uri "$releaseUrl/$Name"
            [IO.File]::WriteAllBytes($path, $response.RawContentStream.ToArray())
        } catch {
            throw "cw: cannot download $releaseUrl/$Name ($($_.Exception.Message)); nothing was installed"
        }
        return $path
    }

    function Expand-Release {
        [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
        $target = Get-Target
        $pattern = "^([0-9a-f]{64}) [ *](cw-[\w.-]+-$target\.tar\.gz)$"
        $entry = Select-String -LiteralPath (Save-ReleaseFile 'SHA256SUMS') -Pattern $pattern | Select-Object -Last 1
        if (-not $entry) { throw "cw: $releaseUrl/SHA256SUMS lists no archive for $target" }
        $expected = $entry.Matches[0].Groups[1].Value
        $name = $entry.Matches[0].Groups[2].Value
        Write-Host "Downloading $name"
        if ((Get-FileHash -Algorithm SHA256 -LiteralPath (Save-ReleaseFile $name)).Hash -ne $expected) {
            throw "cw: $name does not match its checksum; nothing was installed"
        }
        # Windows has shipped tar since 10 1803; the one on PATH may be Git's.
        $tar = if ($onWindows) { Join-Path $env:SystemRoot 'System32\tar.exe' } else { 'tar' }
        Push-Location -LiteralPath $work
        try { & $tar -xzf $name } finally { Pop-Location }
        if ($LASTEXITCODE -ne 0) { throw "cw: cannot unpack $name; nothing was installed" }
    }

    function Build-Clone {
        $runtime = Get-Command node, bun -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
        if (-not $runtime) { throw 'cw: building this clone needs Node 20 or Bun on PATH' }
        Write-Host "Building $ScriptFolder"
        Push-Location -LiteralPath $ScriptFolder
        try { & $runtime.Source scripts/with-bun.mjs scripts/build.ts $binary | Out-Null } finally { Pop-Location }
        if ($LASTEXITCODE -ne 0) { throw 'cw: the build failed; nothing was installed' }
    }

    function Add-UserPath([string] $Folder) {
        # Read and written raw, since [Environment] would expand the %VARIABLES% in the user's PATH for good.
        $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
        $entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
        $known = $entries | ForEach-Object { [Environment]::ExpandEnvironmentVariables($_).TrimEnd('\') }
        if ($known -notcontains $Folder) {
            $key.SetValue('Path', (($entries + $Folder) -join ';'), 'ExpandString')
            # Any change made this way is announced to Explorer, so that new terminals get the new PATH.
            [Environment]::SetEnvironmentVariable('CROSSWEAVE_INSTALLING', '1', 'User')
            [Environment]::SetEnvironmentVariable('CROSSWEAVE_INSTALLING', [NullString]::Value, 'User')
            Write-Host "Added $Folder to your PATH"
        }
        $key.Close()
    }

    if ($env:CROSSWEAVE_RELEASE_URL) { $releaseUrl = $env:CROSSWEAVE_RELEASE_URL.TrimEnd('/') }
    $work = Join-Path ([IO.Path]::GetTempPath()) "cw-install-$([Guid]::NewGuid())"
    $binary = Join-Path $work $(if ($onWindows) { 'cw.exe' } else { 'cw' })
    [void] [IO.Directory]::CreateDirectory($work)
    try {
        if ($releaseUrl) {
            Expand-Release
        } elseif ($ScriptFolder -and (Test-Path -LiteralPath (Join-Path $ScriptFolder 'scripts/build.ts'))) {
            Build-Clone
        } else {
            throw 'cw: this installer names no release; run it from a clone, or set CROSSWEAVE_RELEASE_URL'
        }

        $missingFolder = $null
        if ($onWindows) {
            $folder = if ($env:CROSSWEAVE_BIN_DIR) { $env:CROSSWEAVE_BIN_DIR } else { "$env:USERPROFILE\.local\bin" }
            $folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder).TrimEnd('\')
            if (($env:Path -split ';' | ForEach-Object { $_.TrimEnd('\') }) -notcontains $folder) {
                $missingFolder = $folder
                $env:Path += ";$folder"
            }
        }
        & $binary self-install
        if ($LASTEXITCODE -ne 0) { throw 'cw: the install failed' }
        if ($missingFolder -and -not $env:CROSSWEAVE_KEEP_PATH) { Add-UserPath $missingFolder }
    } finally {
        Remove-Item -LiteralPath $work -Recurse -Force -ErrorAction SilentlyContinue
    }
} $PSScriptRoot
