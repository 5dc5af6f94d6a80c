//! The memory limits of Linux's control groups, which containers, Slurm and systemd set.
//!
//! A process is bound by the limit of its own group and by those of all the group's ancestors. For
//! example, Slurm limits the group of a job, and runs the job's tasks in groups below it. The files
//! are described in the manual pages cgroups(7) and proc_pid_mountinfo(5).

use std::fs;
use std::path::Path;

/// The lowest limit on this process, in version 1 or version 2 of control groups. `root` is the
/// root of the file system.
pub(super) fn memory_limit(root: &Path) -> Option<u64> {
    let read = |path: &Path| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned());
    let groups = read(&root.join("proc/self/cgroup"))?;
    let mounts = read(&root.join("proc/self/mountinfo"))?;
    let mut limits = Vec::new();
    for mount in mounts.lines().filter_map(Mount::parse) {
        let top = root.join(mount.place.trim_start_matches('/'));
        for folder in mount.own_group(&groups).into_iter().flat_map(Path::ancestors) {
            let texts = mount.limits.iter().filter_map(|file| read(&top.join(folder).join(file)));
            // Version 2 writes `max` for no limit, and version 1 writes a huge number.
            limits.extend(texts.filter_map(|text| text.trim().parse::<u64>().ok()));
        }
    }
    limits.into_iter().min()
}

/// A mounted hierarchy of groups that can limit memory.
struct Mount {
    /// The mount point.
    place: String,
    /// The group that appears at the mount point. In a container it is the container's own group.
    top_group: String,
    /// The hierarchy's name in `/proc/self/cgroup`, which is empty in version 2.
    controller: &'static str,
    /// The files of a group that hold limits.
    limits: &'static [&'static str],
}

impl Mount {
    /// Reads a line such as `40 36 0:36 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory`.
    fn parse(line: &str) -> Option<Self> {
        let (mount, file_system) = line.split_once(" - ")?;
        let (controller, limits): (_, &[_]) = match file_system.split(' ').collect::<Vec<_>>()[..] {
            // Past `memory.high` a process is not killed, but it is slowed to a crawl.
            ["cgroup2", ..] => ("", &["memory.max", "memory.high"]),
            ["cgroup", _, options] if options.split(',').any(|option| option == "memory") => {
                ("memory", &["memory.limit_in_bytes"])
            }
            _ => return None,
        };
        let unescape = |path: &str| path.replace(r"\040", " ").replace(r"\134", r"\");
        let mut paths = mount.split(' ').skip(3).map(unescape);
        Some(Mount { top_group: paths.next()?, place: paths.next()?, controller, limits })
    }

    /// The path from the mount point to the process's group, given lines such as `4:memory:/a/b`.
    fn own_group<'a>(&self, groups: &'a str) -> Option<&'a Path> {
        let mut groups = groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
        let (_, group) =
            groups.find(|(names, _)| names.split(',').any(|n| n == self.controller))?;
        Path::new(group).strip_prefix(&self.top_group).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let own = [("proc/self/cgroup", groups), ("proc/self/mountinfo", mounts)];
        for (path, text) in own.iter().chain(files) {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
        memory_limit(root.path())
    }

    #[test]
    fn the_lowest_limit_among_a_group_and_its_ancestors_holds() {
        let mount = "35 24 0:30 / /cg rw shared:9 - cgroup2 cgroup2 rw,nsdelegate";
        let mut files = vec![("cg/slurm/job_8/memory.max", "1"), ("cg/slurm/memory.max", "max")];
        let group = "0::/slurm/job_7/step_0";
        assert_eq!(limit(group, mount, &files), None);
        files.push(("cg/slurm/job_7/step_0/memory.max", "900"));
        assert_eq!(limit(group, mount, &files), Some(900));
        files.push(("cg/slurm/job_7/memory.max", "500"));
        assert_eq!(limit(group, mount, &files), Some(500));
        files.push(("cg/slurm/memory.high", "400"));
        assert_eq!(limit(group, mount, &files), Some(400));
    }

    #[test]
    fn version_1_is_read_from_the_hierarchy_of_memory() {
        let mounts = "1 0 0:1 / /cg/cpu rw - cgroup cgroup rw,cpu\n\
                      2 0 0:2 / /cg/memory rw - cgroup cgroup rw,memory\n\
                      3 0 0:3 / /cg/unified rw - cgroup2 cgroup2 rw";
        let files = [
            ("cg/memory/memory.limit_in_bytes", "9223372036854771712"),
            ("cg/memory/job/memory.limit_in_bytes", "700"),
            ("cg/memory/other/memory.limit_in_bytes", "1"),
        ];
        assert_eq!(limit("5:cpu:/other\n4:memory:/job/task\n0::/", mounts, &files), Some(700));
    }

    #[test]
    fn a_container_sees_its_own_group_at_the_mount_point() {
        let mount = r"2 0 0:2 /docker/a\134x2db /cg rw - cgroup cgroup rw,memory";
        let files = [("cg/memory.limit_in_bytes", "300")];
        assert_eq!(limit(r"4:memory:/docker/a\x2db", mount, &files), Some(300));
    }
}
