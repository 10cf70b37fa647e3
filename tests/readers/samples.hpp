// One made-up camera as each family of tools would write it: fx 500, fy 510, centre (322, 238), 640x480.
#pragma once

#include <glib.h>

#include <string>
#include <vector>

#include "gst/readers/calibration/calibration.hpp"

namespace cudafft::test {

struct Sample {
  std::string name;
  std::string text;
  Model model;
  std::vector<double> coefficients;
  std::string camera = {};
  int width = 640;
  bool is_rectified = false;  // by R = a quarter turn about z, and P with fx 400
};

inline const std::vector<double> kFive = {-0.25, 0.125, 0.001, -0.002, 0.0625};
inline const std::vector<double> kFour = {-0.25, 0.125, 0.001, -0.002};

inline std::string from_base64(std::string text) {
  gsize size = 0;
  g_base64_decode_inplace(text.data(), &size);
  return text.substr(0, size);
}

// From NumPy: savez(file, rms, K, D); and savez_compressed of K in big-endian float32 by columns, D, size,
// model, and pickled rvecs.
inline const std::string kStoredNpz = from_base64(
    "UEsDBC0AAAAAAAAAIQDC2+yv//////////8JABQAYXJyXzAubnB5AQAQAIgAAAAAAAAAiAAAAAAAAACTTlVNUFkBAHYAeydkZXNj"
    "cic6ICc8ZjgnLCAnZm9ydHJhbl9vcmRlcic6IEZhbHNlLCAnc2hhcGUnOiAoKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAg"
    "ICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgCjMzMzMzM9M/UEsDBC0AAAAAAAAAIQAz/CIS//////////8JABQA"
    "YXJyXzEubnB5AQAQAMgAAAAAAAAAyAAAAAAAAACTTlVNUFkBAHYAeydkZXNjcic6ICc8ZjgnLCAnZm9ydHJhbl9vcmRlcic6IEZh"
    "bHNlLCAnc2hhcGUnOiAoMywgMyksIH0gICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAg"
    "ICAgICAgCgAAAAAAQH9AAAAAAAAAAAAAAAAAACB0QAAAAAAAAAAAAAAAAADgf0AAAAAAAMBtQAAAAAAAAAAAAAAAAAAAAAAAAAAA"
    "AADwP1BLAwQtAAAAAAAAACEAIafk9f//////////CQAUAGFycl8yLm5weQEAEACoAAAAAAAAAKgAAAAAAAAAk05VTVBZAQB2AHsn"
    "ZGVzY3InOiAnPGY4JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzogKDEsIDUpLCB9ICAgICAgICAgICAgICAgICAg"
    "ICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAAAAAAADQvwAAAAAAAMA//Knx0k1iUD/8qfHSTWJgvwAA"
    "AAAAALA/UEsBAi0DLQAAAAAAAAAhAMLb7K+IAAAAiAAAAAkAAAAAAAAAAAAAAIABAAAAAGFycl8wLm5weVBLAQItAy0AAAAAAAAA"
    "IQAz/CISyAAAAMgAAAAJAAAAAAAAAAAAAACAAcMAAABhcnJfMS5ucHlQSwECLQMtAAAAAAAAACEAIafk9agAAACoAAAACQAAAAAA"
    "AAAAAAAAgAHGAQAAYXJyXzIubnB5UEsFBgAAAAADAAMApQAAAKkCAAAAAA==");
inline const std::string kDeflatedNpz = from_base64(
    "UEsDBC0AAAAIAAAAIQDQrU8h//////////8FABQASy5ucHkBABAApAAAAAAAAABXAAAAAAAAAJvsF+obEMnIUMZQrZ6SWpxcpG6l"
    "oG6XZqKuo6Cell9UUpSYF59flJIKEg8pKk0FChdnJBakArkaxjoKxpo6CrUK5AMu518MKMD5P5ReCMR5DAz2DQwMAFBLAwQtAAAA"
    "CAAAACEACCSE6P//////////BQAUAEQubnB5AQAQAKAAAAAAAAAAWgAAAAAAAACb7BfqGxDJyFDGUK2eklqcXKRupaBuk2ahrqOg"
    "npZfVFKUmBefX5SSChJ3S8wpTgWKF2ckFqQC+RomOgqGmjoKtQpkAy4GMLiwH0IfsP+z8uMl36QAKJ2wHwBQSwMELQAAAAgAAAAh"
    "AFAYjdT//////////wgAFABzaXplLm5weQEAEACQAAAAAAAAAEwAAAAAAAAAm+wX6hsQychQxlCtnpJanFykbqWgbpNpoa6joJ6W"
    "X1RSlJgXn1+UkgoSd0vMKU4FihdnJBakAvkaRjqaOgq1ChQArgYmBjB4wAihAVBLAwQtAAAACAAAACEA7M6lDP//////////CQAU"
    "AG1vZGVsLm5weQEAEACcAAAAAAAAAFMAAAAAAAAAm+wX6hsQychQxlCtnpJanFykbqWgbhNqrq6joJ6WX1RSlJgXn1+UkgoSd0vM"
    "KU4FihdnJBakAvkamjoKtQoUAa40BgaGTCAuBuIMIE4F4kooDQBQSwMELQAAAAgAAAAhAAJmCRv//////////wkAFABydmVjcy5u"
    "cHkBABAAFQEAAAAAAADDAAAAAAAAAJvsF+obEMnIUMZQrZ6SWpxcpG6loF7jr66joJ6WX1RSlJgXn1+UkgoSdkvMKU4FihdnJBak"
    "AvkahjqaOgq1CpQArgaWqV0MENAjlleaW1CpF5+cX5Sql1uaU5KZWFSUWDmlhye+KDU5P6+4pKg0uWTK5Ck9rGCVU3rY81IgSiZP"
    "8WZoneLMmDSlfUrQFA1vRm/G1ikZzD2sKSWVBakgLUz+FlM6OyCyzD2MNVP8/Py8/gMBmPC2L5mS1Bk7xS8RSOsBAFBLAQItAy0A"
    "AAAIAAAAIQDQrU8hVwAAAKQAAAAFAAAAAAAAAAAAAACAAQAAAABLLm5weVBLAQItAy0AAAAIAAAAIQAIJIToWgAAAKAAAAAFAAAA"
    "AAAAAAAAAACAAY4AAABELm5weVBLAQItAy0AAAAIAAAAIQBQGI3UTAAAAJAAAAAIAAAAAAAAAAAAAACAAR8BAABzaXplLm5weVBL"
    "AQItAy0AAAAIAAAAIQDszqUMUwAAAJwAAAAJAAAAAAAAAAAAAACAAaUBAABtb2RlbC5ucHlQSwECLQMtAAAACAAAACEAAmYJG8MA"
    "AAAVAQAACQAAAAAAAAAAAAAAgAEzAgAAcnZlY3MubnB5UEsFBgAAAAAFAAUACgEAADEDAAAAAA==");

inline const std::vector<Sample> kSamples = {
    {"opencv.yml", R"(%YAML:1.0
---
calibration_time: "Mo 01 Mär 2021 10:00:00"
image_width:640.
folder: "C:\users\ann\'s \"x\" [1"
image_height: 4.8e+002
fisheye_model: 1
board: { w:9, h:6 }
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data:[ 5.e+002, 0., 322., 0.,
       510., 238., 0., 0., 1. ]
new_K: [ 1., 0., 0., 0., 1., 0., 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix { rows:4, cols:1, dt:d, data:[ -.25, .125, 1.e-3, -2.e-3 ] }
)",
     Model::fisheye, kFour},
    {"opencv.xml", R"(<?xml version="1.0"?>
<opencv_storage>
<!-- a comment -->
<cameraResolution>
  640 480</cameraResolution>
<cameraMatrix_std_dev type_id="opencv-matrix"><rows>1</rows><cols>1</cols><dt>d</dt><data>1.</data></cameraMatrix_std_dev>
<cameraMatrix type_id="opencv-matrix"><rows>3</rows><cols>3</cols><dt>d</dt>
  <data>
    500. 0. 322. 0. 510. 238. 0. 0. 1.</data></cameraMatrix>
<distCoeffs type_id="opencv-matrix"><rows>5</rows><cols>1</cols><dt>d</dt>
  <data>-0.25 0.125 0.001 -0.002 0.0625</data></distCoeffs>
</opencv_storage>
)",
     Model::brown, kFive},
    {"omnidir.json",
     R"({
	// written by FileStorage
	"K": {"type_id": "opencv-matrix", "rows": 3, "cols": 3, "dt": "d", "data": [500, 0, 322, 0, 510, 238, 0, 0, 1]},
	"D": {"type_id": "opencv-matrix", "rows": 1, "cols": 4, "dt": "d", "data": [-0.25, 0.125, 0.001, -0.002]},
	"xi": 1.5
}
)",
     Model::unified,
     {1.5, -0.25, 0.125, 0.001, -0.002},
     "",
     0},
    {"stereo.yml", R"(%YAML:1.0
imageSize: [ 640, 480 ]
K1: [ 1, 0, 2, 0, 1, 2, 0, 0, 1 ]
D1: [ 0, 0, 0, 0, 0 ]
K2: [ 500, 0, 322, 0, 510, 238, 0, 0, 1 ]
D2: [ -0.25, 0.125, 0.001, -0.002, 0.0625 ]
R: [ 1, 0, 0, 0, 0, -1, 0, 1, 0 ]
R2: [ 0, -1, 0, 1, 0, 0, 0, 0, 1 ]
P2: [ 400, 0, 320, -24, 0, 400, 240, 0, 0, 0, 1, 0 ]
)",
     Model::brown, kFive, "K2", 640, true},
    {"ros.yaml", R"(image_width: 640
image_height: 480
camera_name: narrow_stereo
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 322, 0, 510, 238, 0, 0, 1]}
camera_model: fisheye
distortion_coefficients: {rows: 1, cols: 5, data: [-0.25, 0.125, 0.001, -0.002, 0]}
rectification_matrix: {rows: 3, cols: 3, data: [0, -1, 0, 1, 0, 0, 0, 0, 1]}
projection_matrix: {rows: 3, cols: 4, data: [400, 0, 320, 0, 0, 400, 240, 0, 0, 0, 1, 0]}
)",
     Model::fisheye, kFour, "", 640, true},
    {"ros_topic.yaml", R"(header:
  stamp: {sec: 12, nanosec: 0}
  frame_id: camera
height: 480
width: 640
distortion_model: plumb_bob
d:
- -0.25
- 0.125
- 0.001
- -0.002
- 0.0625
k: [500.0, 0.0, 322.0, 0.0, 510.0, 238.0, 0.0, 0.0, 1.0]
r: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
p: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
roi: {x_offset: 0, y_offset: 0, height: 0, width: 0, do_rectify: false}
---
header:
)",
     Model::brown, kFive},
    {"ost.txt", R"(# oST version 5.0 parameters

[image]
width
320
height
240
[narrow_stereo/left]
camera matrix
1 0 2
0 1 2
0 0 1
distortion
0 0 0 0 0

[image]

width
640

height
480

[narrow_stereo/right]

camera matrix
500.000000 0.000000 322.000000
0.000000 510.000000 238.000000
0.000000 0.000000 1.000000

distortion
-0.250000 0.125000 0.001000 -0.002000 0.062500

rectification
0 -1 0
1 0 0
0 0 1

projection
400 0 320 -24
0 400 240 0
0 0 1 0
)",
     Model::brown, kFive, "right", 640, true},
    {"camchain.yaml", R"(cam0:
  camera_model: pinhole
  intrinsics: [500, 510, 322, 238]
  distortion_model: radtan
  distortion_coeffs: [-0.25, 0.125, 0.001, -0.002]
  resolution: [640, 480]
cam1:
  camera_model: ds
  intrinsics: [-0.2, 0.6, 1, 1, 2, 2]
  distortion_model: none
  distortion_coeffs: []
)",
     Model::brown, kFour, "0"},
    {"sensor.yaml", R"(sensor_type: camera
comment: VI-Sensor cam0 [left], "it's {new"
T_BS: {cols: 2, rows: 1, data: [1.0, 0.0]}
resolution: [640, 480]
camera_model: pinhole
intrinsics: [500, 510, 322, 238] #fu, fv, cu, cv
distortion_model: radial-tangential
distortion_coefficients: [-0.25, 0.125, 0.001, -0.002]
)",
     Model::brown, kFour},
    {"kalibr_omni.yaml",
     R"(cam0: {camera_model: omni, intrinsics: [1.5, 500, 510, 322, 238], resolution: [640, 480],
  distortion_model: radtan, distortion_coeffs: [-0.25, 0.125, 0.001, -0.002]}
)",
     Model::unified,
     {1.5, -0.25, 0.125, 0.001, -0.002}},
    {"kalibr_eucm.yaml",
     R"(cam0: {camera_model: eucm, intrinsics: [0.6, 1.1, 500, 510, 322, 238], resolution: [640, 480],
  distortion_model: none, distortion_coeffs: []}
)",
     Model::eucm,
     {0.6, 1.1}},
    {"kalibr_fov.yaml",
     R"(cam0: {camera_model: pinhole, intrinsics: [500, 510, 322, 238], resolution: [640, 480],
  distortion_model: fov, distortion_coeffs: [0.9]}
)",
     Model::fov,
     {0.9}},
    {"orbslam2.yaml", R"(%YAML:1.0
Camera.fx: 400
Camera.k1: 0
LEFT.width: 640
LEFT.height: 480
LEFT.K: [500, 0, 322, 0, 510, 238, 0, 0, 1]
LEFT.D: [-0.25, 0.125, 0.001, -0.002, 0.0625]
LEFT.R: [0, -1, 0, 1, 0, 0, 0, 0, 1]
LEFT.P: [400, 0, 320, 0, 0, 400, 240, 0, 0, 0, 1, 0]
Viewer.PointSize:2
)",
     Model::brown, kFive, "", 640, true},
    {"orbslam3.yaml", R"(%YAML:1.0
Camera.type: "PinHole"
Camera1.fx: 500
Camera1.fy: 510
Camera1.cx: 322
Camera1.cy: 238
Camera1.k1: -0.25
Camera1.k2: 0.125
Camera1.p1: 0.001
Camera1.p2: -0.002
Camera.width: 640
Camera.height: 480
Camera.newWidth: 320
)",
     Model::brown, kFour},
    {"vins.yaml", R"(%YAML:1.0
model_type: KANNALA_BRANDT
image_width: 640
image_height: 480
projection_parameters: {k2: -0.25, k3: 0.125, k4: 0.001, k5: -0.002, mu: 500, mv: 510, u0: 322, v0: 238}
fisheye: 0
)",
     Model::fisheye, kFour},
    {"cameras.txt", R"(# Camera list with one line of data per camera:
#   CAMERA_ID, MODEL, WIDTH, HEIGHT, PARAMS[]
1 SIMPLE_RADIAL 3072 2304 2559.8 1536 1152 -0.02
2 THIN_PRISM_FISHEYE 640 480 1 1 2 2 0 0 0 0 0 0 0 0
7 OPENCV 640 480 500 510 322.5 238.5 -0.25 0.125 0.001 -0.002
)",
     Model::brown, kFour, "7"},
    {"colmap_fov.txt", "1 FOV 640 480 500 510 322.5 238.5 0.9\n", Model::fov, {0.9}},
    {"transforms.json",
     R"({"camera_angle_x": 1.1, "fl_x": 500, "fl_y": 510, "cx": 322.5, "cy": 238.5, "w": 640.0, "h": 480.0,
 "k1": -0.25, "k2": 0.125, "k3": 0.001, "k4": -0.002, "p1": 0, "p2": 0, "is_fisheye": true,
 "frames": [{"file_path": "C:\\a [1].png", "transform_matrix": [[1, 0], [0, 1]]}]}
)",
     Model::fisheye, kFour},
    {"transforms_frames.json",
     R"({"camera_model":"OPENCV","k1":-0.25,"k2":0.125,"p1":0.001,"p2":-0.002,"frames":[
{"file_path":"a.png","fl_x":500,"fl_y":510,"cx":322.5,"cy":238.5,"w":640,"h":480},
{"file_path":"b.png","fl_x":500,"fl_y":510,"cx":322.5,"cy":238.5,"w":640,"h":480}]}
)",
     Model::brown, kFour},
    {"gyroflow.json",
     R"({"camera_model": "Omni", "asymmetrical": true, "calib_dimension": {"w": 640, "h": 480}, "output_dimension": {"w": 1, "h": 1},
 "fisheye_params": {"camera_matrix": [[500, 0, 322], [0, 510, 238], [0, 0, 1]], "distortion_coeffs": [-0.25, 0.125, 0.001, -0.002]},
 "calib_params": {"camera_matrix": [], "distortion_coeffs": []}, "distortion_model": null, "digital_lens": null}
)",
     Model::fisheye, kFour},
    {"basalt.json",
     R"({"value0": {"intrinsics": [
 {"camera_type": "kb4", "intrinsics": {"fx": 1, "fy": 1, "cx": 2, "cy": 2, "k1": 0, "k2": 0, "k3": 0, "k4": 0}},
 {"camera_type": "ds", "intrinsics": {"fx": 500, "fy": 510, "cx": 322, "cy": 238, "xi": -0.2, "alpha": 0.6}}],
 "resolution": [[320, 240], [640, 480]]}}
)",
     Model::double_sphere,
     {-0.2, 0.6},
     "1"},
    {"script.json",
     R"({"front": {"mtx": [[500, 0, 322], [0, 510, 238], [0, 0, 1]], "dist": [[-0.25, 0.125, 0.001, -0.002, 0.0625]],
  "R": [[1, 0, 0], [0, 0, -1], [0, 1, 0]], "roi": [1, 2, 600, 400], "image_shape": [480, 640, 3]},
 "rear": {"mtx": [[1, 0, 2], [0, 1, 2], [0, 0, 1]], "dist": [[0, 0, 0, 0, 0]]}}
)",
     Model::brown, kFive, "Front"},
    {"script.yaml", R"(DIM: &size !!python/tuple [640, 480]
board: *size
model: fisheye
left_camera_matrix: [[1, 0, 2], [0, 1, 2], [0, 0, 1]]
left_dist_coeff: [[0], [0], [0], [0]]
right_camera_matrix: [[500, 0, 322], [0, 510, 238], [0, 0, 1]]
right_dist_coeff: [[-0.25], [0.125], [0.001], [-0.002]]
)",
     Model::fisheye, kFour, "right"},
    {"numpy.yaml", R"(cx: 322
cy: 238
dist: !!python/object/apply:numpy._core.multiarray._reconstruct
  args:
  - !!python/name:numpy.ndarray ''
  - !!python/tuple
    - 0
  - !!binary |
    Yg==
  state: !!python/tuple
  - 1
  - !!python/tuple
    - 1
    - 5
  - &id001 !!python/object/apply:numpy.dtype
    args:
    - f8
    - false
    - true
    state: !!python/tuple
    - 3
    - <
    - null
    - null
    - null
    - -1
    - -1
    - 0
  - false
  - !!binary |
    AAAAAAAA0L8AAAAAAADAP/yp8dJNYlA//Knx0k1iYL8AAAAAAACwPw==
fx: !!python/object/apply:numpy._core.multiarray.scalar
- !!python/object/apply:numpy.dtype
  args:
  - f4
  - false
  - true
  state: !!python/tuple
  - 3
  - <
  - null
  - null
  - null
  - -1
  - -1
  - 0
- !!binary |
  AAD6Qw==
fy: !!python/object/apply:numpy._core.multiarray.scalar
- *id001
- !!binary |
  AAAAAADgf0A=
size: !!python/tuple
- 640
- 480
)",
     Model::brown, kFive},
    {"loose_script.json",
     R"({"note": "\ud83d\ude00", "width": 9, "height": 6, "image_size": [480, 640], "projection": "perspective",
 "calibration_matrix": "array([[500., 0., 322.], [0., 510., 238.], [0., 0., 1.]], dtype=float32) ",
 "model": "distortion.kannala_brandt4", "dist_params": [-0.25, 0.125, 0.001, -0.002, 0]}
)",
     Model::fisheye, kFour},
    {"pasted.yaml",
     "camera:\n\tK:\u00a0[500, 0, 322, 0, 510, 238, 0, 0, 1]\n\tD: [\u22120.25, 0.125, 0.001, -0.002, "
     "0.0625]\n",
     Model::brown, kFive, "", 0},
    {"serial_number.ini",
     "[image]\nwidth\n640\nheight\n480\n[08144361]\ncamera matrix\n500 0 322\n0 510 238\n0 0 "
     "1\ndistortion\n-0.25 0.125 0.001 -0.002 0.0625\n",
     Model::brown, kFive},
    {"colmap_eucm.txt", "1 EUCM 640 480 500, 510, 322.5, 238.5, 0.6, 1.1\n", Model::eucm, {0.6, 1.1}},
    {"nerfstudio.json", R"({"fl_x": 500, "fl_y": 510, "cx": 322.5, "cy": 238.5, "w": 640, "h": 480,
 "distortion_params": [-0.25, 0.125, 0.0625, 0, 0.001, -0.002], "frames": [{"fl_x": 500}]}
)",
     Model::brown, kFive},
    {"printed.txt", R"(DIM=(640, 480)
K=np.array([[500.0, 0.0, 322.0],
            [0.0, 510.0, 238.0], [0.0, 0.0, 1.0]])
D=np.array([[-0.25, 0.125, 0.001, -0.002, 0.0625]])
)",
     Model::brown, kFive},
    {"stored.npz", kStoredNpz, Model::brown, kFive, "", 0},
    {"deflated.npz", kDeflatedNpz, Model::fisheye, kFour},
    {"savetxt.txt", "# K, then D\n5.0e+02,0,322\n0,510,238\n0,0,1\n-0.25,0.125,0.001,-0.002,0.0625\n",
     Model::brown, kFive, "", 0},
    {"pandas.csv", "0,1,2\n500,0,322\n0,510,238\n0,0,1\n-0.25,0.125,0.001,-0.002,0.0625\n", Model::brown,
     kFive, "", 0},
    {"spreadsheet.csv",
     "sep=;\nCamera 1 of the rig;;\n500;0;322\n0;510;238\n0;0;1\n-0,25;0,125;0,001;-0,002;0,0625\n",
     Model::brown, kFive, "", 0},
    {"labelled.txt",
     "Camera matrix:\n[[500.   0. 322.]\n [  0. 510. 238.]\n [  0.   0.   1.]]\n\nDistortion "
     "coefficients:\n[[-2.5e-01 1.25e-01 1.e-03 -2.e-03\n 6.25e-02]]\n",
     Model::brown, kFive, "", 0},
    {"matlab.json",
     R"({"ImageSize":[480,640],"RadialDistortion":[-0.25,0.125,0.0625],"TangentialDistortion":[0.001,-0.002],
"WorldUnits":"mm","EstimateTangentialDistortion":true,"NumRadialDistortionCoefficients":3,
"Intrinsics":{"FocalLength":[500,510],"PrincipalPoint":[323,239],"ImageSize":[480,640],"Skew":0,
 "RadialDistortion":[-0.25,0.125,0.0625],"TangentialDistortion":[0.001,-0.002]},
"IntrinsicMatrix":[[500,0,0],[0,510,0],[323,239,1]]}
)",
     Model::brown, kFive},
    {"matlab_intrinsics.json", R"({"FocalLength":[500,510],"PrincipalPoint":[323,239],"ImageSize":[],
"RadialDistortion":[-0.25,0.125],"TangentialDistortion":[0.001,-0.002],"Skew":0}
)",
     Model::brown, kFour, "", 0},
    {"two_lists.yaml", R"(calib_size_px: [640, 480]
camera_model: Webcam 9000
fisheye: false
intrinsic_matrix: [500, 0, 322, 0, 510, 238, 0, 0, 1]
radial_distortion: [-0.25, 0.125]
tangential_distortion: [0.001, -0.002]
)",
     Model::brown, kFour},
    {"realsense.json", R"({"width": 640, "height": 480, "fx": 500, "fy": 510, "ppx": 322, "ppy": 238,
 "model": "distortion.inverse_brown_conrady", "coeffs": [-0.25, 0.125, 0.001, -0.002, 0.0625]}
)",
     Model::realsense, kFive},
    {"realsense_numbered.json",
     R"({"color": {"width": 640, "height": 480, "fx": 500, "fy": 510, "ppx": 322, "ppy": 238, "model": 4,
 "coeffs": [-0.25, 0.125, 0.001, -0.002, 0.0625]}, "notes": {"focal_length": 1.9, "principal_point": [1.2, 0.9]}}
)",
     Model::brown, kFive},
    {"ftheta.json",
     R"({"model": "distortion.ftheta", "width": 640, "height": 480, "fx": 500, "fy": 510, "ppx": 322, "ppy": 238,
 "coeffs": [0.9, 0, 0, 0, 0]}
)",
     Model::fov,
     {0.9}},
    {"depthai.json", R"({"boardName": "OAK", "cameraData": [
 [2, {"cameraType": 0, "intrinsicMatrix": [[1, 0, 2], [0, 1, 2], [0, 0, 1]], "distortionCoeff": [0, 0, 0, 0, 0]}],
 [1, {"cameraType": 1, "width": 640, "height": 480, "intrinsicMatrix": [[500, 0, 322], [0, 510, 238], [0, 0, 1]],
      "distortionCoeff": [-0.25, 0.125, 0.001, -0.002, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}]]}
)",
     Model::fisheye, kFour, "left"},
    {"kitti.txt", R"(calib_time: 01-Feb-2020 10:00:00
corner_dist: 9.95e-02
S_00: 6.4e+02 4.8e+02
K_00: 500 0 322 0 510 238 0 0 1
D_00: -0.25 0.125 0.001 -0.002 0.0625
R_00: 1 0 0 0 1 0 0 0 1
T_00: 0 0 0
S_rect_00: 600 400
R_rect_00: 0 -1 0 1 0 0 0 0 1
P_rect_00: 400 0 320 0 0 400 240 0 0 0 1 0
)",
     Model::brown, kFive, "0", 640, true},
    {"open3d.json",
     R"({"width": 640, "height": 480, "intrinsic_matrix": [500, 0, 0, 0, 510, 0, 322, 238, 1]}
)",
     Model::brown,
     {}},
    {"stella.yaml", R"(Camera:
  model: "perspective"
  fx: 400
  fy: 400
  cx: 320
  cy: 240
  k1: 0
  cols: 640
  rows: 480
StereoRectifier:
  model: "fisheye"
  K_left: [500, 0, 322, 0, 510, 238, 0, 0, 1]
  D_left: [-0.25, 0.125, 0.001, -0.002]
  R_left: [0, -1, 0, 1, 0, 0, 0, 0, 1]
)",
     Model::fisheye, kFour, "left", 640, true},
    {"vikit.yaml", R"(cam_model: Pinhole
cam_width: 640
cam_height: 480
scale: 0.5
cam_fx: 500
cam_fy: 510
cam_cx: 322
cam_cy: 238
cam_d0: -0.25
cam_d1: 0.125
cam_d2: 0.001
cam_d3: -0.002
)",
     Model::brown, kFour},
    {"opencalib.json",
     R"({"front-intrinsic": {"device_type": "camera", "param": {"img_dist_w": 640, "img_dist_h": 480,
 "cam_K": {"rows": 3, "cols": 3, "type": 6, "data": [[500, 0, 322], [0, 510, 238], [0, 0, 1]]},
 "cam_dist": {"rows": 1, "cols": 4, "type": 6, "data": [[-0.25, 0.125, 0.001, -0.002]]}}}}
)",
     Model::brown, kFour},
    {"theia.json",
     R"({"image_height": 480, "image_width": 640, "intrinsic_type": "FISHEYE", "intrinsics": {"aspect_ratio": 1.02,
 "focal_length": 500, "principal_pt_x": 322, "principal_pt_y": 238, "radial_distortion_1": -0.25, "radial_distortion_2": 0.125,
 "radial_distortion_3": 0.001, "radial_distortion_4": -0.002, "skew": 0}}
)",
     Model::fisheye, kFour},
    {"mrcal.cameramodel", R"(# generated
{
    'lensmodel':  'LENSMODEL_OPENCV5',
    'intrinsics': [ 500, 510, 322, 238, -0.25, 0.125, 0.001, -0.002, 0.0625,],
    'extrinsics': [ 0, 0, 0, 0, 0, 0,],
    'imagersize': [ 640, 480,],
    'optimization_inputs': b'P)h>@6aW{}#&!*?|`~',
}
)",
     Model::brown, kFive},
    {"rs-enumerate-devices.txt", R"(Device info:
    Name                          : Intel RealSense D455
Intrinsic Parameters:

 Intrinsic of "Color" / 640x480 / {YUYV/RGB8}
  Width:      	640
  Height:     	480
  PPX:        	322
  PPY:        	238
  Fx:         	500
  Fy:         	510
  Distortion: 	Inverse Brown Conrady
  Coeffs:     	-0.25  	0.125  	0.001  	-0.002  	0.0625
  FOV (deg):  	65.2 x 50.4

 Intrinsic of "Depth" / 640x480 / {Z16}
  Width:      	640
  Fx:         	380
)",
     Model::realsense, kFive, "Color 640x480"},
    {"realsense_viewer.json",
     R"({"baseline": "-50", "intrinsic_left.x.x": "0.5", "rectified.0.fx": "960", "rectified.2.fx": "500",
 "rectified.2.fy": "510", "rectified.2.height": "480", "rectified.2.ppx": "322", "rectified.2.ppy": "238", "rectified.2.width": "640"}
)",
     Model::brown,
     {},
     "2"},
    {"svo.yaml", R"(cameras:
- camera:
    image_height: 480
    image_width: 640
    type: pinhole
    intrinsics: {cols: 1, rows: 4, data: [500, 510, 322, 238]}
    distortion:
      type: equidistant
      parameters: {cols: 1, rows: 4, data: [-0.25, 0.125, 0.001, -0.002]}
)",
     Model::fisheye, kFour},
    {"kitti360.txt",
     "S_00: 640 480\nS_rect_00: 600 400\nK_00: 500 0 322 0 510 238 0 0 0\nD_00: -0.25 0.125 0.001 -0.002 "
     "0.0625\n",
     Model::brown, kFive},
    {"matlab_fisheye_kb.json",
     R"({"FocalLength":[500,510],"PrincipalPoint":[323,239],"ImageSize":[480,640],
"DistortionCoefficients":[-0.25,0.125,0.001,-0.002]})",
     Model::fisheye, kFour},
    {"two_sensors.yaml", R"(mtx_ir: [380, 0, 320, 0, 380, 240, 0, 0, 1]
dist_ir: [0, 0, 0, 0, 0]
rotation_matrix: [1, 0, 0, 0, 1, 0, 0, 0, 1]
mtx_rgb: [500, 0, 322, 0, 510, 238, 0, 0, 1]
dist_rgb: [-0.25, 0.125, 0.001, -0.002, 0.0625]
)",
     Model::brown, kFive, "rgb", 0},
    {"mixed_sides.yaml", R"(size: [640, 480]
K_left: [500, 0, 322, 0, 510, 238, 0, 0, 1]
dist_left: [-0.25, 0.125, 0.001, -0.002, 0.0625]
rect_l: [0, -1, 0, 1, 0, 0, 0, 0, 1]
proj_l: [400, 0, 320, 0, 0, 400, 240, 0, 0, 0, 1, 0]
)",
     Model::brown, kFive, "left", 640, true},
    {"posed.json",
     R"({"K": [500, 0, 322, 0, 510, 238, 0, 0, 1], "dist": [-0.25, 0.125, 0.001, -0.002, 0.0625], "image_w": 640,
 "image_h": 480, "R": [0, -1, 0, 1, 0, 0, 0, 0, 1], "t_mm": [10, 20, 30]}
)",
     Model::brown, kFive},
    {"nested_pair.yaml", R"(image_size: [640, 480]
right: {K: [500, 0, 322, 0, 510, 238, 0, 0, 1], D: [-0.25, 0.125, 0.001, -0.002, 0.0625]}
left: {K: [500, 0, 300, 0, 500, 200, 0, 0, 1], D: [0, 0, 0, 0, 0]}
rectification:
  R1: [1, 0, 0, 0, 1, 0, 0, 0, 1]
  R2: [0, -1, 0, 1, 0, 0, 0, 0, 1]
  P1: [400, 0, 320, 0, 0, 400, 240, 0, 0, 0, 1, 0]
  P2: [400, 0, 320, -24, 0, 400, 240, 0, 0, 0, 1, 0]
)",
     Model::brown, kFive, "right", 640, true},
    {"matlab_script.json",
     R"({"focalLength": [500, 510], "principalPoint": [323, 239], "imageSize": [480, 640],
 "radialDistortion": [-0.25, 0.125, 0.0625], "tangentialDistortion": [0.001, -0.002]}
)",
     Model::brown, kFive},
    {"grouped.json", R"({"image": {"width": 640, "height": 480}, "focal_length_px": {"x": 500, "y": 510},
 "principal_point": {"cx": 322, "cy": 238}, "distortion_model": "opencv-plumb-bob",
 "distortion": {"radial": {"k1": -0.25, "k2": 0.125, "k3": 0.0625}, "tangential": {"p1": 0.001, "p2": -0.002}}}
)",
     Model::brown, kFive},
    {"summed_up.json",
     R"({"calibration_info": {"image_size_wh": [640, 480]}, "K": [500, 0, 322, 0, 510, 238, 0, 0, 1],
 "D": [-0.25, 0.125, 0.001, -0.002, 0.0625], "summary": {"fx": 500.001, "fy": 510, "cx": 322, "cy": 238}}
)",
     Model::brown, kFive},
    {"beside.json",
     R"({"color_intrinsic": {"fx": 500, "fy": 510, "cx": 322, "cy": 238, "width": 640, "height": 480},
 "color_distortion": {"k1": -0.25, "k2": 0.125, "p1": 0.001, "p2": -0.002, "k3": 0.0625}}
)",
     Model::brown, kFive},
    {"depthai_sockets.json",
     R"({"stereoRectificationData": {"leftCameraSocket": 3, "rightCameraSocket": 0}, "cameraData": [
 [1, {"intrinsicMatrix": [1, 0, 2, 0, 1, 2, 0, 0, 1], "distortionCoeff": [0, 0, 0, 0, 0]}],
 [3, {"intrinsicMatrix": [500, 0, 322, 0, 510, 238, 0, 0, 1],
      "distortionCoeff": [-0.25, 0.125, 0.001, -0.002, 0.0625]}]]}
)",
     Model::brown, kFive, "left", 0},
    {"open3d_trajectory.json",
     R"({"parameters": [
 {"class_name": "PinholeCameraParameters", "extrinsic": [1], "intrinsic": {"width": 640, "height": 480,
  "intrinsic_matrix": [500, 0, 0, 0, 510, 0, 322, 238, 1]}},
 {"class_name": "PinholeCameraParameters", "extrinsic": [2], "intrinsic": {"width": 640, "height": 480,
  "intrinsic_matrix": [500, 0, 0, 0, 510, 0, 322, 238, 1]}}]}
)",
     Model::brown,
     {}},
    {"open3d_script.json",
     R"({"width": 640, "height": 480, "intrinsic_matrix": [500, 0, 0, 0, 510, 0, 322, 238, 1],
 "coeffs": [-0.25, 0.125, 0.001, -0.002, 0.0625]}
)",
     Model::brown, kFive},
    {"zed_fisheye.yml", R"(Size: [640, 480]
K_LEFT: [500, 0, 322, 0, 510, 238, 0, 0, 1]
D_LEFT_FE: [-0.25, 0.125, 0.001, -0.002]
)",
     Model::fisheye, kFour},
    {"report.txt", R"(ret : 0.3
Camera matrix (K):
[[500.   0. 322.]
 [  0. 510. 238.]
 [  0.   0.   1.]]
dist : [[-0.25 0.125 0.001 -0.002 0.0625]]
)",
     Model::brown, kFive, "", 0},
    {"rows.txt", R"(intrinsic
500 0 322
0 510 238
0 0 1
distortion
-0.25 0.125 0.001 -0.002 0.0625
)",
     Model::brown, kFive, "", 0},
};

}  // namespace cudafft::test
