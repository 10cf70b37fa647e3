// Files whose numbers are not OpenCV's, each with the pixel that its tool's own formula gives for one ray.
#pragma once

#include <string>
#include <vector>

#include "cuda/geometry/matrix3.hpp"

namespace cudafft::test {

struct Convention {
  std::string name;
  std::string text;
  Point pixel;  // of kConventionRay, counted from 0, in a video of this size
  int width = 640;
  int height = 480;
  std::string camera = {};
};

inline constexpr Ray kConventionRay{0.5, -0.3, 0.8};

inline const std::string kAzure = R"({"CalibrationInformation": {"Cameras": [
{"Intrinsics": {"ModelParameterCount": 14, "ModelType": "CALIBRATION_LensDistortionModelBrownConrady",
  "ModelParameters": [0.51, 0.52, 0.49, 0.5, 0.5, -0.02, 0.003, 0.9, 0.08, -0.01, 0, 0, -0.002, 0.001]},
 "Purpose": "CALIBRATION_CameraPurposeDepth", "SensorHeight": 1024, "SensorWidth": 1024},
{"Intrinsics": {"ModelParameterCount": 14, "ModelType": "CALIBRATION_LensDistortionModelBrownConrady",
  "ModelParameters": [0.5, 0.51, 0.48, 0.64, 0.1, 0, 0, 0, 0, 0, 0, 0, 0, 0]},
 "Purpose": "CALIBRATION_CameraPurposePhotoVideo", "SensorHeight": 3072, "SensorWidth": 4096}]}}
)";

inline const std::string kZed = R"([LEFT_CAM_FHD]
fx=1400
fy=1400
cx=1000
cy=560
k1=-0.17
k2=0.03
[LEFT_CAM_HD]
fx=700
fy=700
cx=660
cy=370
k1=-0.17
k2=0.03
[STEREO]
Baseline=120
)";

inline const std::vector<Convention> kConventions = {
    {"calib_results.txt",
     R"(#polynomial coefficients for the DIRECT mapping function

5 -3.0e+02 0.0e+00 1.0e-03 -1.0e-06 2.0e-09

#polynomial coefficients for the inverse mapping function

3 420.0 230.0 -20.0

#center: "row" and "column", starting from 0 (C convention)

238 322

#affine parameters "c", "d", "e"

0.998 0.004 -0.003

#image size: "height" and "width"

480 640
)",
     {488.98878, 138.85354}},
    {"matlab_fisheye.json",
     R"({"Intrinsics":{"MappingCoefficients":[300,-1e-3,1e-6,-2e-9],"ImageSize":[480,640],
"DistortionCenter":[323,239],"StretchMatrix":[[0.998,0.004],[-0.003,1]]},"WorldUnits":"mm"})",
     {487.95531, 137.48669}},
    {"py_ocamcalib.json",
     R"({"camera_name": "a", "taylor_coefficient": [300, 0, -1e-3, 1e-6, -2e-9], "distortion_center": [322, 238],
 "stretch_matrix": [[0.998, 0.004], [-0.003, 1]], "inverse_poly": [1, 300, 0]})",
     {487.95531, 137.48669}},
    {"vins_scaramuzza.yaml",
     R"(model_type: scaramuzza
image_width: 640
image_height: 480
poly_parameters: {p0: -300, p1: 0, p2: 1e-3, p3: -1e-6, p4: 2e-9}
inv_poly_parameters: {p0: 420, p1: 230}
affine_parameters: {ac: 0.998, ad: 0.004, ae: -0.003, cx: 322, cy: 238}
)",
     {487.95531, 137.48669}},
    {"photoscan.xml",
     R"(<calibration><projection>frame</projection><width>640</width><height>480</height><fx>500</fx><fy>510</fy>
<cx>322.5</cx><cy>238.5</cy><skew>3</skew><k1>-0.25</k1><k2>0.125</k2><k4>0.01</k4><p1>0.001</p1><p2>-0.002</p2></calibration>)",
     {601.71169, 66.14358}},
    {"woodscape.json",
     R"({"extrinsic": {"quaternion": [0, 0, 0, 1]}, "intrinsic": {"aspect_ratio": 1.02, "cx_offset": 2.5,
 "cy_offset": -1.5, "height": 480.0, "k1": 300, "k2": -30, "k3": 45, "k4": -7, "model": "radial_poly", "poly_order": 4,
 "width": 640.0}, "name": "FV"})",
     {482.51655, 139.76387}},
    {"agisoft.xml",
     R"(<?xml version="1.0"?><calibration><projection>frame</projection><width>640</width><height>480</height>
<f>510</f><cx>2.5</cx><cy>-1.5</cy><b1>-10</b1><b2>3</b2><k1>-0.25</k1><k2>0.125</k2><k4>0.01</k4><p1>0.001</p1><p2>-0.002</p2>
</calibration>)",
     {604.37203, 64.18327}},
    {"metashape_cameras.xml",
     R"(<document version="2"><chunk><sensors><sensor id="0" label="a" type="frame">
<calibration type="frame" class="initial"><resolution width="640" height="480"/><f>500</f></calibration>
<calibration type="frame" class="adjusted"><resolution width="640" height="480"/>
<f>510</f><cx>2.5</cx><cy>-1.5</cy><b1>-10</b1><b2>3</b2><k1>-0.25</k1><k2>0.125</k2><k4>0.01</k4><p1>0.001</p1><p2>-0.002</p2>
</calibration></sensor></sensors></chunk></document>)",
     {604.37203, 64.18327}},
    {"gyroflow_stretched.json",
     R"({"calib_dimension": {"w": 800, "h": 480}, "input_horizontal_stretch": 1.25,
 "input_vertical_stretch": 0, "crop": 1.25, "asymmetrical": false, "fisheye_params": {
 "camera_matrix": [[500, 0, 422], [0, 510, 218], [0, 0, 1]], "distortion_coeffs": [-0.25, 0.125, 0.001, -0.002]}})",
     {479.08849, 118.29731}},
    {"vikit_atan.yaml",
     "cam_model: ATAN\ncam_width: 640\ncam_height: 480\ncam_fx: 0.5\ncam_fy: 0.7\ncam_cx: 0.51\ncam_cy: "
     "0.49\ncam_d0: 0.9\n",
     {512.95316, 116.85651}},
    {"azure_depth.json", kAzure, {391.67079, 185.47762}, 512, 512, "depth"},
    {"azure_narrow.json", kAzure, {295.67079, 95.47762}, 320, 288, "depth"},
    {"azure_color.json", kAzure, {1043.90000, 126.46000}, 1280, 720, "color"},
    {"zed_fhd.conf", kZed, {1803.38501, 77.96899}, 1920, 1080, "left"},
    {"zed_hd.conf", kZed, {1061.69250, 128.98450}, 1280, 720, "left"},
    {"zed_rational.conf",
     "[LEFT_CAM_HD]\nfx=700\nfy=700\ncx=660\ncy=370\n[LEFT_DISTO]\nk1=-1.4\nk2=2.6\np1=0.001\np2=-0.002\nk3="
     "0.1\n"
     "k4=-1.3\nk5=2.5\nk6=0.3\n[STEREO]\nBaseline=120\n",
     {1072.67807, 122.31878},
     1280,
     720,
     "left"},
    {"zed_fisheye.conf",
     "[LEFT_CAM_HD]\nfx=700\nfy=700\ncx=660\ncy=370\nk1=-0.04\nk2=0.03\nk3=-0.02\nk4=0.01\n[STEREO]"
     "\nBaseline=63\n",
     {1033.46551, 145.92070},
     1280,
     720,
     "left"},
    {"zed_two_fits.conf",
     R"([LEFT_DISTO]
k1=-1.4
k2=2.6
p1=0.001
p2=-0.002
k3=0.1
k4=-1.3
k5=2.5
k6=0.3
[LEFT_CAM_HD]
fx=700
fy=700
cx=660
cy=370
k1=-0.06
k2=0.04
p1=0
p2=0
k3=0
)",
     {1072.67807, 122.31878},
     1280,
     720},
    {"zed_one.conf",
     R"([CAM_FHD1200]
fx=700
fy=700
cx=970
cy=610
[CAM_FHD]
fx=700
fy=700
cx=970
cy=550
[DISTO]
k1=-1.4
k2=2.6
p1=0.001
p2=-0.002
k3=0.1
k4=-1.3
k5=2.5
k6=0.3
)",
     {1382.67807, 302.31878},
     1920,
     1080},
    {"realsense_modes.txt",
     R"( Intrinsic of "Color" / 640x480 / {RGB8}
  Width: 640
  Height: 480
  PPX: 322
  PPY: 238
  Fx: 500
  Fy: 500
  Distortion: Brown Conrady
  Coeffs: -0.25 0.125 0.001 -0.002 0.0625
 Intrinsic of "Color" / 848x480 / {RGB8}
  Width: 848
  Height: 480
  PPX: 426
  PPY: 238
  Fx: 420
  Fy: 420
  Distortion: Brown Conrady
  Coeffs: -0.25 0.125 0.001 -0.002 0.0625
)",
     {664.05774, 95.12073},
     848,
     480,
     "color"},
    {"agisoft_lens.xml",
     R"(<calibration><width>640</width><height>480</height><fx>500</fx><fy>510</fy><cx>322.5</cx><cy>238.5</cy>
<k1>-0.25</k1><k2>0.125</k2><k3>0.0625</k3><p1>0.001</p1><p2>-0.002</p2><date>2012</date></calibration>)",
     {605.40207, 64.50375},
     640,
     480},
    {"metashape_no_class.xml",
     R"(<sensor><calibration type="frame"><resolution width="640" height="480"/><f>510</f><cx>2.5</cx><cy>-1.5</cy>
<k1>-0.25</k1><p1>-0.002</p1><p2>0.001</p2></calibration></sensor>)",
     {596.83820, 73.04289},
     640,
     480},
};

}  // namespace cudafft::test
