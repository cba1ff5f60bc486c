#include "cudacheck/core/lists.hpp"
#include "cudacheck/shell/consents.hpp"
#include "cudacheck/shell/quote.hpp"
#include "shell/script_parts.hpp"

#include "cudacheck/core/result.hpp"
#include "cudacheck/shell/quote.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

constexpr std::string_view ps1_helpers = R"ps(
function Stop-Script([string]$Message, [int]$Status = 1) {
    [Console]::Error.WriteLine($Message)
    exit $Status
}

function Assert-Fit([bool]$Holds, [string]$Message) {
    if (-not $Holds -and -not $SkipChecks) { Stop-Script "$Message Nothing was changed. -SkipChecks overrides this." }
}

function Assert-Room([string]$Folder, [long]$MiB) {
    try { $free = [IO.DriveInfo]::new([IO.Path]::GetFullPath($Folder)).AvailableFreeSpace } catch { return }
    Assert-Fit ($free / 1MB -ge $MiB) "$Folder has $([long]($free / 1MB)) MiB free, and $MiB MiB are needed."
}

function Test-Administrator {
    try { $identity = [Security.Principal.WindowsIdentity]::GetCurrent() } catch { return $false }
    ([Security.Principal.WindowsPrincipal]$identity).IsInRole([Security.Principal.WindowsBuiltInRole]::Administrator)
}

function Assert-Consent([bool]$Given, [string]$Option, [string]$Question) {
    if ($Given -or ($Yes -and $Option -eq '-AcceptLicence')) { return }
    $answer = ''
    if (-not [Console]::IsInputRedirected) { try { $answer = Read-Host "$Question [y/N]" } catch { $answer = '' } }
    if ($answer -notin 'y', 'yes') { Stop-Script "$Question Nothing was changed. To agree, run this again with $Option." }
}

# PowerShell goes on when a program fails.
function Assert-Success {
    if ($global:LASTEXITCODE) {
        Stop-Script "Step $number failed with exit code $global:LASTEXITCODE. Mend the cause and run this again."
    }
}

function Get-StoredEnvironment {
    $all = @{}
    foreach ($scope in 'Machine', 'User') {
        foreach ($entry in [Environment]::GetEnvironmentVariables($scope).GetEnumerator()) {
            if ($entry.Key -eq 'Path') { $all['Path'] += "$($entry.Value);" } else { $all[$entry.Key] = $entry.Value }
        }
    }
    $all
}

# Takes over what the steps so far have stored for new terminals.
function Update-Environment {
    $now = Get-StoredEnvironment
    foreach ($name in $now.Keys) {
        if ($now[$name] -eq $script:stored[$name]) { continue }
        if ($name -eq 'Path') { $env:Path = $now[$name] + $firstPath } else { Set-Item -LiteralPath "Env:$name" $now[$name] }
    }
    $script:stored = $now
}

# True unless an earlier run got past the step.
function Enter-Step([int]$Step, [string]$Title) {
    if ($Step -le $finished) { return $false }
    $script:number = $Step
    $global:LASTEXITCODE = 0
    Update-Environment
    Write-Host "`n==> $Step/$steps $Title"
    $true
}

# The next run starts after this step.
function Suspend-Script([string]$Mark, [string]$Message) {
    New-Item -ItemType Directory -Force (Split-Path $progress) | Out-Null
    Set-Content -LiteralPath $progress "$number $Mark"
    Stop-Script $Message 3
}

if ($PSScriptRoot) { Set-Location -LiteralPath $PSScriptRoot }
$firstPath = $env:Path
$stored = Get-StoredEnvironment
if (Test-Path -LiteralPath $progress) {
    $last, $mark = "$(Get-Content -LiteralPath $progress)".Split(' ')
    $finished = [int]$last
    $paused = (Get-Item -LiteralPath $progress).LastWriteTime
    if ($Continue) {
        Set-Content -LiteralPath $progress "$finished done"
    } elseif ($mark -eq 'manual') {
        $finished--
    } elseif ($mark -eq 'reboot' -and (Get-CimInstance Win32_OperatingSystem).LastBootUpTime -lt $paused) {
        Stop-Script 'Restart the machine first. -Continue goes on without that.' 3
    }
}

)ps";

std::string ps1_text(std::string_view message) { return powershell_string(printable(message)); }

std::string ps1_system_checks(const Script& script) {
    std::string checks = "Assert-Fit ($env:OS -eq 'Windows_NT') 'This plan is for Windows.'\n";
    const std::optional<CpuArch> arch = script.system.arch;
    if (arch && arch != CpuArch::Other) {
        checks += fmt::format("Assert-Fit ($env:PROCESSOR_ARCHITECTURE -eq '{}') 'This plan is for a 64-bit PowerShell "
                              "on {}.'\n",
                              arch == CpuArch::X86_64 ? "AMD64" : "ARM64", name_of(*arch));
    }
    if (const std::size_t last = last_step_for_root(script.steps); last > 0) {
        checks += fmt::format("Assert-Fit ($finished -ge {} -or (Test-Administrator)) 'Some steps need a terminal that "
                              "was opened with Run as administrator.'\n",
                              last);
    }
    return checks;
}

std::string ps1_room_checks(const Script& script) {
    std::string checks;
    for (const Download& download : sized_downloads(script)) {
        checks += fmt::format("if (-not (Test-Path {})) {{ $missing += {} }}\n", powershell_string(download.file),
                              *download.size >> 20);
    }
    if (!checks.empty()) {
        checks = "$missing = 0\n" + checks + "Assert-Room $PWD.ProviderPath $missing\n";
    }
    for (const Room& room : script.rooms) {
        checks += fmt::format("Assert-Room {} {}\n", powershell_string(room.folder), room.mib);
    }
    return checks;
}

std::string ps1_step_body(const ScriptStep& step) {
    std::string body = step.note.empty() ? "" : fmt::format("    Write-Host {}\n", ps1_text(step.note));
    if (is_verification(step)) {
        return body + fmt::format(R"ps(    if (Test-Path cudacheck.exe) {{ $env:Path += ";$($PWD.ProviderPath)" }}
    if (Get-Command cudacheck -ErrorAction SilentlyContinue) {{
        {}
        Assert-Success
    }} else {{
        Write-Host 'cudacheck is not on PATH. To check the result, run:' {}
    }}
)ps",
                                  join(step.commands, "\n        "), ps1_text(join(step.commands, "; ")));
    }
    for (const std::string& line :
         step.manual ? Lines() : guarded_for_powershell(step.all_commands(), step.safeguard, "Assert-Success")) {
        body += "    " + line + "\n";
    }
    if (step.manual) {
        for (const std::string& command : step.commands) {
            body += fmt::format("    Write-Host {}\n", ps1_text("  " + command));
        }
        body +=
            fmt::format("    Suspend-Script manual 'Do this by hand{}, then run this script again with -Continue.'\n",
                        step.reboot ? " and restart the machine" : "");
    } else if (step.reboot) {
        body += "    Suspend-Script reboot 'Restart the machine, then run this script again.'\n";
    }
    return body;
}

std::string body_of(const Script& script) {
    if (!script.is_possible) {
        return "[Console]::Error.WriteLine('No plan is possible. The head of this script says why.')\nexit 1\n";
    }
    if (script.steps.empty()) {
        return "Write-Host 'Nothing to do.'\n";
    }
    const std::vector<ConsentQuestion> consents = consent_questions(script.steps);
    std::string options;
    for (const ConsentQuestion& consent : consents) {
        options += fmt::format(" [-{}]", consent.ps1_option);
    }
    std::string out = repository_comment(script);
    out += fmt::format(R"ps(#
# Usage: powershell -NoProfile -ExecutionPolicy Bypass -File SCRIPT.ps1{} [-Yes] [-Continue] [-SkipChecks]
# -Yes accepts NVIDIA's licence. A removal needs its own answer.
# Downloads are kept beside this script, and those that are there already are used.
# Exit status: 0 done, 1 failed, 3 waiting for a restart or a manual step. It is safe to run again.
[CmdletBinding()]
param([switch]$AcceptLicence, [switch]$AllowRemoval, [switch]$StopDesktop, [switch]$Yes, [switch]$Continue,
    [switch]$SkipChecks)
$ErrorActionPreference = 'Stop'
$progress = Join-Path ([Environment]::GetFolderPath('LocalApplicationData', 'Create')) 'cudacheck/script-{}'
$steps = {}
$finished = 0
)ps",
                       options, fingerprint(script), script.steps.size());
    if (const std::string program = safeguard_program(script); !program.empty()) {
        out += fmt::format("$env:{} = @'\n{}'@\n", Safeguard::program_variable, program);
    }
    out += std::string(ps1_helpers) + ps1_system_checks(script) + ps1_room_checks(script);
    for (const ConsentQuestion& consent : consents) {
        out += fmt::format("if ($finished -lt {0}) {{ Assert-Consent ${1} '-{1}' {2} }}\n", consent.last_step,
                           consent.ps1_option, ps1_text(consent.question));
    }
    for (std::size_t index = 0; index < script.steps.size(); ++index) {
        const ScriptStep& step = script.steps[index];
        out += fmt::format("\nif (Enter-Step {} {}) {{\n{}}}\n", index + 1, ps1_text(step.title), ps1_step_body(step));
    }
    return out + "\nif (Test-Path -LiteralPath $progress) { Remove-Item -LiteralPath $progress }\n"
                 "Write-Host \"`nDone. New terminals have the new settings.\"\n";
}

} // namespace

std::string ps1_script(const Script& script) {
    if (!script.system.is_windows()) {
        throw InputError("this plan is not for Windows; use --format sh");
    }
    // Without the byte order mark, Windows PowerShell reads the file in the system's code page.
    return "\xEF\xBB\xBF" + replace_all(preamble(script) + body_of(script), "\n", "\r\n");
}

} // namespace cudacheck::shell
