# scripts\run.ps1 EXAMPLE [flags]: on Windows, installs what is missing, builds what that example needs, and runs it.
# scripts\run.ps1 oribi COMMAND [arguments]: the same for the oribi program.
# It writes nothing of its own to standard output.
Set-StrictMode -Version 3
$ErrorActionPreference = 'Stop'
$root = Split-Path -Parent $PSScriptRoot
$folder = "$root/build/msvc"
$vcpkgRelease = '2025.06.13' # Later ones bring Eigen 5.

function Write-Notice($Line) { [Console]::Error.WriteLine("oribi: $Line") }
function Test-Command($Name) { [bool](Get-Command $Name -ErrorAction SilentlyContinue) }

function Invoke-Step($Program, $Words) {
  & $Program @Words | ForEach-Object { [Console]::Error.WriteLine($_) }
  if ($LASTEXITCODE -ne 0) { throw "$Program failed with status $LASTEXITCODE" }
}

function Install-WithWinget($What, $Words) {
  if (-not (Test-Command winget)) { throw "install $What, then run this again" }
  Write-Notice "installing $What"
  Invoke-Step winget (@('install', '--exact', '--source', 'winget', '--id') + $Words)
  foreach ($scope in 'Machine', 'User') {
    $env:PATH += [IO.Path]::PathSeparator + [Environment]::GetEnvironmentVariable('Path', $scope)
  }
}

function Find-VisualStudio {
  $finder = "${env:ProgramFiles(x86)}/Microsoft Visual Studio/Installer/vswhere.exe"
  if (Test-Path -LiteralPath $finder) {
    & $finder -latest -products '*' -version '17.0' -property installationPath `
      -requires Microsoft.VisualStudio.Component.VC.Tools.x86.x64
  }
}

# Visual Studio brings CMake and Ninja too. Its own prompts may hold the compiler for 32 bits.
function Enter-Compiler {
  if ($env:VSCMD_ARG_TGT_ARCH -eq 'x64') { return }
  if (-not (Find-VisualStudio)) {
    Install-WithWinget "Visual Studio's Build Tools for C++" @('Microsoft.VisualStudio.2022.BuildTools', '--override',
      '--passive --wait --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended')
  }
  $studio = Find-VisualStudio
  if (-not $studio) { throw "add the workload 'Desktop development with C++' to Visual Studio 2022 or later" }
  & "$studio/Common7/Tools/Launch-VsDevShell.ps1" -Arch amd64 -HostArch amd64 -SkipAutomaticLocation *>$null
}

function Get-Vcpkg {
  if (Test-Path -LiteralPath "$root/build/vcpkg/.vcpkg-root") { return }
  if (-not (Test-Command git)) { Install-WithWinget Git @('Git.Git') }
  Invoke-Step git @('clone', '--quiet', '--depth', '1', '--branch', $vcpkgRelease,
    'https://github.com/microsoft/vcpkg', "$root/build/vcpkg")
}

# The compute capabilities of the NVIDIA cards, one a line. Windows gets nvidia-smi with the driver.
function Get-Cards {
  if (Test-Command nvidia-smi) { (& nvidia-smi '--query-gpu=compute_cap' '--format=csv,noheader') -join "`n" } else { '' }
}

function Test-CudaCard {
  [bool]((Get-Cards) -split "`n" | Where-Object { $_ -match '^\d+\.\d$' -and [version]$_ -ge [version]'7.5' })
}

function Test-SameCards {
  $known = "$folder/cuda-cards.txt"
  (Test-Path -LiteralPath $known) -and (@(Get-Content -LiteralPath $known) -join "`n") -eq (Get-Cards)
}

function Get-ModuleTarget($Flags) {
  $device = 'auto'
  for ($i = 0; $i -lt $Flags.Count; $i++) {
    if ($Flags[$i] -ceq '--device' -and $i + 1 -lt $Flags.Count) { $device = "$($Flags[$i + 1])" }
    if ($Flags[$i] -cmatch '^--device=(.*)') { $device = $Matches[1] }
  }
  if ($device -like 'opencl*') { 'oribi_opencl' } elseif ($device -ne 'cpu' -and (Test-CudaCard)) { 'oribi_cuda' }
}

function Test-Target($Name) {
  (Test-Path -LiteralPath "$folder/build.ninja") -and
  (Select-String -LiteralPath "$folder/build.ninja" -Pattern "^build ${Name}:" -Quiet)
}

function Build-Program($Target, $Module) {
  Enter-Compiler
  Get-Vcpkg
  # Configuring again finds a new card or CUDA toolkit, or says that the build is for the CPU only.
  if (-not (Test-Target $Target) -or ($Module -and -not (Test-Target $Module)) -or
    ($Module -eq 'oribi_cuda' -and -not (Test-SameCards))) {
    Invoke-Step cmake @('-S', $root, '--log-level=NOTICE', '--preset', 'msvc')
  }
  $targets = @($Target)
  if ($Module -and (Test-Target $Module)) { $targets += $Module }
  Invoke-Step cmake (@('--build', $folder, '--target') + $targets)
}

# Runs that start together take turns at building.
function Wait-Turn {
  $null = [IO.Directory]::CreateDirectory("$root/build")
  while ($true) {
    try { return [IO.File]::Open("$root/build/.lock", 'OpenOrCreate', 'Write', 'None') }
    catch [IO.IOException] { Start-Sleep -Seconds 1 }
  }
}

$names = Get-ChildItem -LiteralPath "$root/examples" -Filter *.cpp | ForEach-Object BaseName
$example = if ($args.Count -gt 0) { "$($args[0])" } else { '' }
$flags = @($args | Select-Object -Skip 1)
$target, $program = $example, "$folder/examples/$example.exe"
if ($example -ceq 'oribi') { $target, $program = 'oribi_cli', "$folder/oribi.exe" }
elseif ($names -cnotcontains $example) {
  $usage = "usage: run.ps1 EXAMPLE [flags], where EXAMPLE is one of: $names`n       run.ps1 oribi COMMAND [arguments]"
  if ($example -in '--help', '-h') {
    $usage
    exit 0
  }
  if ($example) { Write-Notice "unknown example '$example'" }
  Write-Notice $usage
  exit 2
}

$turn = Wait-Turn
try { Build-Program $target (Get-ModuleTarget $flags) }
catch {
  Write-Notice $_.Exception.Message
  exit 1
}
finally { $turn.Dispose() }
$ErrorActionPreference = 'Continue' # Else Windows PowerShell takes a redirected line of progress for a failure.
& $program @flags
exit $LASTEXITCODE
