"""Faults reach the bus in a process that loaded the C++ runtime before GStreamer, as importing NumPy does.

The runtime is then bound to libgcc's unwinder, and libraries loaded later to the libunwind that Debian's GStreamer
brings. An exception that meets both aborts the process.
"""

import ctypes
import unittest

ctypes.CDLL("libstdc++.so.6")

from showcase import pipelines  # noqa: E402


class Errors(unittest.TestCase):
    def test_reach_the_bus(self):
        for element, cause in (
            ("cudaundistort calibration=missing.yaml", "missing.yaml"),
            ('cudaundistort settings="a: [1, 2"', "not valid YAML"),
            ('cudaundistort settings="<a><b></a>"', "XML"),
            ("cudatemplatematch template=missing.png", "missing.png"),
        ):
            with (
                self.subTest(element),
                pipelines.launched(f"videotestsrc num-buffers=1 ! {element} ! fakesink") as pipeline,
                self.assertRaisesRegex(pipelines.PipelineError, cause),
            ):
                pipelines.play(pipeline)


if __name__ == "__main__":
    unittest.main()
